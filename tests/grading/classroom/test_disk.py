"""A full disk and a read-only folder, made with bubblewrap so that root meets them too."""

import pytest

from tests.support import COURSE, run


def test_a_read_only_course_gets_a_message(tiny):
    download = tiny.zip({"a.ipynb": tiny.work()})
    wrapper = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", tiny.root, tiny.root]
    output = run(
        *wrapper, *COURSE, "grade", "tiny", download, "--no-sandbox", cwd=tiny.root, fails=True
    )
    assert "Read-only file system" in output and "Traceback" not in output


@pytest.mark.parametrize("folder", ["submitted", "receipts", "autograded", "results"])
def test_a_full_disk_gets_a_message_and_the_next_run_finishes(tiny, folder):
    files = {f"{key}.ipynb": tiny.work() for key in "abc"}
    full = tiny.root / "assignments" / folder
    full.mkdir()
    wrapper = ["bwrap", "--dev-bind", "/", "/", "--size", 4096, "--tmpfs", full]
    command = [*COURSE, "grade", "tiny", tiny.zip(files), "--no-sandbox"]
    output = run(*wrapper, *command, cwd=tiny.root, fails=True)
    assert "No space left on device" in output and "Traceback" not in output
    assert [row["score"] for row in tiny.grade(files).values()] == ["5"] * 3
