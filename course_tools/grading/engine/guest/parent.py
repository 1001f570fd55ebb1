"""The warm parent: it runs the notebook's opening cells once, then forks for each student.

It is given no test, solution or submission, so no fork can find one in its memory.
"""

import importlib
import os
import shutil
import signal
import socket
import sys
import warnings
from contextlib import suppress
from pathlib import Path

from .cells import parse
from .channel import Channel
from .confinement import SystemCallFilter, limit_resources
from .kernel import Kernel
from .peer import Peer
from .protocol import Signal
from .randomness import seed


def main(descriptor: int) -> None:
    control = socket.socket(fileno=descriptor)
    (isolated, opening_cells, packages), _ = Channel(control).receive()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # process 1 ignores signals it does not handle
    warnings.simplefilter("ignore")
    system_calls = SystemCallFilter() if isolated else None
    kernel = Kernel(packages)
    seed()
    sys.path.insert(sys.path.index(sys.argv[2]), str(Path.cwd()))  # before packages, as in Jupyter
    parse("%magic")  # loads IPython's parser
    for source in opening_cells:
        cell = parse(source)
        exec(compile(cell, "<opening cell>", "exec"), kernel.names)
        for statement in cell.body:
            kernel.package_use.record(statement)
    control.sendall(Signal.READY)

    while True:
        request, descriptors, _, _ = socket.recv_fds(control, 1, 1)
        if not request:
            return
        if request == Signal.FORK_WITH_PYPLOT:
            importlib.import_module("matplotlib.pyplot")
        shutil.rmtree(os.environ["MPLCONFIGDIR"], ignore_errors=True)  # its font list is in memory
        pristine = _files()
        child = os.fork()
        if child == 0:
            try:
                control.close()
                _serve_student(socket.socket(fileno=descriptors[0]), kernel, system_calls)
            finally:
                os._exit(1)
        os.close(descriptors[0])
        asked = control.recv(1)  # STOP, or nothing if the grader has died
        with suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        if not asked:
            return
        control.sendall(Signal.CLEAN if _files() == pristine else Signal.DIRTY)


def _serve_student(
    connection: socket.socket, kernel: Kernel, system_calls: SystemCallFilter | None
) -> None:
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard_stream in range(3):
        os.dup2(nowhere, standard_stream)
    if sys.platform == "linux":
        limit_resources()
    if system_calls:
        system_calls.apply()
    seed()
    connection.sendall(os.getpid().to_bytes(4))
    Peer(Channel(connection), kernel.services()).serve()


def _files() -> dict[Path, int]:
    """Everything in the scratch folder, the only place that can be written to, and its age."""
    paths = (Path(folder, name) for folder, inner, files in os.walk(".") for name in inner + files)
    try:
        return {path: path.lstat().st_ctime_ns for path in paths}
    except OSError:  # a folder that can be listed but not entered
        return {Path(): 0}
