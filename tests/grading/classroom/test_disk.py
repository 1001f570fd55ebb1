"""A full disk and a read-only folder, made with bubblewrap so that root meets them too."""

import pytest

from tests.support import COURSE, run, write_page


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


def test_a_full_disk_does_not_cut_short_the_notebook_that_is_being_refreshed(tiny, tmp_path):
    write_page(page := tmp_path / "page.ipynb", "print('long ' * 5000)")
    (tiny.root / "book").mkdir()
    wrapper = ["bwrap", "--dev-bind", "/", "/", "--size", 8192, "--tmpfs", tiny.root / "book"]
    script = 'cp "$1" book; course refresh book/page.ipynb; cmp "$1" book/page.ipynb'
    assert "No space left" in run(*wrapper, "sh", "-c", script, "sh", page, cwd=tiny.root)
