"""Courses to test on, and ways to run commands in them."""

import os
import shutil
import subprocess
import sys
import sysconfig
import threading
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from course_tools.notebooks.refresh import KERNEL
from course_tools.site.serve import site_server

ROOT = Path(__file__).parent.parent
COURSE = [sys.executable, "-c", "from course_tools.cli import main; main()"]
SCRIPTS = Path(sysconfig.get_path("scripts"))
QUICK_START = ROOT / "tests/quick_start"  # on the PYTHONPATH of every test's programs
SLIDER = """
from course_lib.figures import explore, figure

def draw(power=2):
    fig, ax = figure(height=1.5)
    ax.plot([x**power for x in range(9)])
    return fig

explore(draw, power=[1, 2, 3], caption="Powers grow.", alt="A rising curve")
"""


def need(found, what):
    """Skip for want of a program, except under CI, where that is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def run(*command, cwd, fails=False, **environment):
    """The command's output, having checked that it succeeded (or failed, if it should)."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST", "COURSE_DATA"))}
    result = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env=inherited | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert bool(result.returncode) == fails, result.stdout
    return result.stdout


def new_environment(folder, *requirements, python=sys.executable):
    """The `bin` folder of a clean environment with pip. uv fills it in a second or two."""
    run(SCRIPTS / "uv", "venv", "--seed", "--python", python, folder, cwd=folder.parent)
    run(SCRIPTS / "uv", "pip", "install", "--python", folder, *requirements, cwd=folder.parent)
    return folder / "bin"


def new_course(folder):
    run(*COURSE, "init", folder, cwd=ROOT)
    return folder


def write_page(path, *sources):
    """A notebook with a title. Sources that start with "md:" are Markdown, the rest code."""
    cells = [new_markdown_cell(f"# {path.stem.title()}")] + [
        new_markdown_cell(source[3:]) if source.startswith("md:") else new_code_cell(source)
        for source in sources
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), path)


def write_contents(course, *names):
    chapters = "".join(f"- file: {name}\n" for name in names)
    text = "format: jb-book\nroot: book/index\n" + (f"chapters:\n{chapters}" if names else "")
    (course / "_toc.yml").write_text(text)


def one_page_course(folder, *sources):
    write_page(folder / "book" / "index.ipynb", *sources)
    write_contents(folder)
    for name in ("_config.yml", "conftest.py"):
        shutil.copy(ROOT / name, folder)
    return folder


def own_library(folder):
    """A copy of course_lib that a test may edit, and the environment that makes Python use it."""
    shutil.copytree(ROOT / "course_lib", folder / "library" / "course_lib")
    path = os.pathsep.join([str(folder / "library"), os.environ["PYTHONPATH"]])
    return folder / "library" / "course_lib", {"PYTHONPATH": path}


@contextmanager
def serving(folder):
    with site_server(folder, 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
