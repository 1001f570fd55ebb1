"""A pytest plugin that holds `--nbval` to the outputs that `course refresh` stores."""

import os

import pytest
from nbval.plugin import IPyNbCell

from course_tools.notebooks.stills import still


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("nbval"):
        os.environ.pop("COURSE_DATA", None)  # the stored outputs are for the default data


def pytest_runtest_setup(item: pytest.Item) -> None:
    if not isinstance(item, IPyNbCell):
        return
    # A figure with controls shows its picture again as HTML, which nbval would compare by the byte.
    compare = item.compare_outputs
    item.compare_outputs = lambda new, stored: compare(still(new), still(stored))
    # nbval accepts any output from a cell that has never been run.
    if item.cell.source.strip() and not item.cell.execution_count:
        pytest.fail(
            f"This cell of {item.path.name} was saved without being run, so there is no output to "
            f"compare. Run `course refresh {os.path.relpath(item.path)}`.",
            pytrace=False,
        )
