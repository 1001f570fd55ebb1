"""Starts the warm parent, in bubblewrap or not, and gets one fresh fork of it at a time."""

import os
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from course_tools.errors import CourseError
from course_tools.files import Files, write_files
from course_tools.grading.engine import bubblewrap
from course_tools.grading.engine.guest.channel import Broken, Channel
from course_tools.grading.engine.guest.protocol import Signal

_START = (
    "import sys; sys.path += sys.argv[2:]; from guest.parent import main; main(int(sys.argv[1]))"
)
_CREDENTIALS = struct.Struct("iII")  # process, user, group
_PATIENCE_SECONDS = 600  # for steps in which none of a student's code runs


class SandboxLost(BaseException):
    """The warm parent has gone. No student can cause this, so it must never cost points."""


class Sandbox:
    def __init__(
        self,
        isolated: bool,
        opening_cells: Sequence[str] = (),
        files: Files = (),
        secret_folders: Sequence[Path] = (),
        packages: Sequence[str] = (),
    ) -> None:
        self._isolated = isolated
        self._opening_cells = opening_cells
        self._packages = packages
        self._files = files
        self._secret_folders = secret_folders
        self._resources = ExitStack()
        self._control: socket.socket | None = None

    def fork(self, with_pyplot: bool = False) -> tuple[socket.socket, int]:
        """A connection to a new process, and its id as seen from here. `stop` must follow."""
        control = self._control or self._start()
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                if self._isolated:  # its own id means nothing outside; the kernel translates
                    ours.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
                request = Signal.FORK_WITH_PYPLOT if with_pyplot else Signal.FORK
                socket.send_fds(control, [request], [theirs.fileno()])
            ours.settimeout(_PATIENCE_SECONDS)
            own_id, extras, _, _ = ours.recvmsg(4, socket.CMSG_SPACE(_CREDENTIALS.size))
            if not own_id:
                raise ConnectionError
        except OSError as error:
            ours.close()
            self.close()
            raise SandboxLost from error
        if self._isolated:
            return ours, _CREDENTIALS.unpack(extras[0][2])[0]
        return ours, int.from_bytes(own_id)

    def stop(self) -> None:
        """End the fork. If it left a file behind, the whole sandbox is thrown away."""
        reply = b""
        if self._control:
            with suppress(OSError):
                self._control.sendall(Signal.STOP)
                reply = self._control.recv(1)
        if reply != Signal.CLEAN:
            self.close()
        if not reply:
            raise SandboxLost

    def close(self) -> None:
        self._control = None
        self._resources.close()

    def _start(self) -> socket.socket:
        if sys.platform == "win32":
            raise CourseError(
                "Grading needs Linux or macOS. On Windows, use WSL2: `wsl --install`."
            )
        with ExitStack() as resources, tempfile.TemporaryFile() as log:
            control, theirs = socket.socketpair()
            with control, theirs:
                resources.enter_context(self._launch(theirs.fileno(), log.fileno(), resources))
                control = resources.enter_context(control.dup())  # closed first: the parent exits
            control.settimeout(_PATIENCE_SECONDS)
            with suppress(OSError, Broken):
                Channel(control).send([self._isolated, self._opening_cells, self._packages], [])
                if control.recv(1) == Signal.READY:
                    self._resources, self._control = resources.pop_all(), control
                    return control
            resources.close()
            log.seek(0)
            report = log.read().decode(errors="replace").strip() or "it stopped without a message"
        cause = report.splitlines()[-1]
        if "<opening cell>" in report or not self._isolated:
            raise CourseError(
                f"The assignment's opening cells fail where students' code runs: {cause}\n"
                "They can use only installed packages and the files beside the source notebook."
            )
        raise bubblewrap.refusal(cause)

    def _launch(self, control: int, log: int, resources: ExitStack) -> subprocess.Popen:
        with ExitStack() as opened:
            descriptors = {}
            if self._isolated:
                for name, content in self._files:
                    file = opened.enter_context(tempfile.TemporaryFile())
                    file.write(content)
                    file.seek(0)
                    descriptors[name] = file.fileno()
                wrapper = bubblewrap.command(descriptors, self._secret_folders)
                scratch, imports = bubblewrap.SCRATCH, [bubblewrap.PROGRAMS]
            else:
                scratch = Path(resources.enter_context(tempfile.TemporaryDirectory()))
                write_files(self._files, scratch)
                wrapper, imports = [], [bubblewrap.GUEST.parent, bubblewrap.LIBRARY.parent]
            python = [str(bubblewrap.PYTHON), "-S", "-P", "-B", "-c", _START, str(control)]
            return subprocess.Popen(
                [*wrapper, *python, *imports, *bubblewrap.package_folders()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                cwd="/" if self._isolated else scratch,
                env=_environment(scratch),
                pass_fds=[control, *descriptors.values()],
                start_new_session=True,  # Ctrl-C goes to the grader, which then closes this
            )


def _environment(scratch: Path) -> dict[str, str]:
    """Nothing of the instructor's, and one thread, so that sums always add up in one order."""
    threads = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")
    # Both sides must round alike, so a choice of BLAS kernel is the one setting that is passed on.
    blas = {name: value for name, value in os.environ.items() if name == "OPENBLAS_CORETYPE"}
    return (
        blas
        | dict.fromkeys(threads, "1")
        | {
            "HOME": str(scratch),
            "TMPDIR": str(scratch),
            "MALLOC_ARENA_MAX": "1",  # each thread's own arena would count against the memory limit
            "MPLBACKEND": "agg",
            "MPLCONFIGDIR": str(scratch / ".matplotlib"),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
        }
    )


def require_isolation() -> None:
    """Raise a CourseError, with advice for this system, unless a real sandbox starts."""
    if sys.platform != "linux":
        raise bubblewrap.refusal("the sandbox needs Linux")
    sandbox = Sandbox(isolated=True)
    try:
        connection, _ = sandbox.fork()
        connection.close()
        sandbox.stop()
    except SandboxLost:
        raise bubblewrap.refusal("the kernel refused the limits on students' code") from None
    finally:
        sandbox.close()
