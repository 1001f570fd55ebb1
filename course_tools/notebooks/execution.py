"""Run notebooks, each in a fresh kernel."""

import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from tqdm import tqdm

from course_tools.errors import CourseError
from course_tools.notebooks.reading import read_notebook

COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")


def run_notebook(
    path: Path, environment: dict[str, str], read: Callable[[Path], NotebookNode] = read_notebook
) -> NotebookNode:
    """The notebook with new outputs. An error or a warning in any cell is a `CourseError`."""
    notebook = read(path)
    # Given no folders of kernels to choose from, Jupyter starts the Python that is running now.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook,
        km=kernel,
        record_timing=False,
        store_widget_state=False,
        extra_arguments=["--log-level=ERROR"],
    )
    # Notebooks run side by side, so each keeps to one core.
    environment = environment | {"OPENBLAS_NUM_THREADS": "1", "TQDM_DISABLE": "1"}
    try:
        client.execute(cwd=path.parent, env=environment, cleanup_kc=True)
    except CellExecutionError as error:
        raise CourseError(f"{path.name} failed.\n{COLOUR_CODE.sub('', str(error))}") from None
    except DeadKernelError:
        raise CourseError(f"Python died running {path.name}. Is there enough memory?") from None
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.get("name") == "stderr":
                raise CourseError(
                    f"A cell of {path.name} gave a warning. Mend its cause, or catch it.\n\n"
                    f"{cell.source}\n\n{output.text}"
                )
    return notebook


def run_notebooks(
    paths: Sequence[Path],
    environment: dict[str, str],
    keep: Callable[[Path, NotebookNode], None],
    read: Callable[[Path], NotebookNode] = read_notebook,
) -> None:
    """Run one notebook per core, and pass each that succeeds to `keep`."""
    if not paths:
        return
    # matplotlib's first import on a machine warns that it is listing fonts. In a kernel, that
    # warning would fail the run.
    import matplotlib.font_manager  # noqa: F401

    failures = []
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        with tqdm(desc="Running notebooks", total=len(paths), unit="", disable=None) as progress:
            largest_first = sorted(paths, key=lambda path: -path.stat().st_size)
            runs = {
                pool.submit(run_notebook, path, environment, read): path for path in largest_first
            }
            for run in as_completed(runs):
                path = runs.pop(run)
                try:
                    keep(path, run.result())
                    progress.write(f"Ran {path.name}")
                except CourseError as error:
                    failures.append(str(error))
                progress.update()
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise CourseError("\n\n".join(failures))
