"""Killed runs, simultaneous runs and a Dask worker that dies: always the same grades."""

import json
import signal
import socket
import subprocess
from contextlib import ExitStack

import pytest

from course_tools.errors import CourseError
from course_tools.grading import batch, executors
from course_tools.grading.record import gradebook
from course_tools.grading.record.class_record import ClassRecord
from tests.grading.classroom.processes import PATIENCE, has_ended, running, wait_until
from tests.grading.classroom.tiny import column

EXPECTED = {f"s{n:02}": "5" if n % 3 else "2" for n in range(12)}


@pytest.fixture
def download(tiny):
    slowly = "__import__('time').sleep(0.1) or 2 * x"
    squares = {"5": "x * x", "2": "0"}
    return tiny.zip({f"{s}.ipynb": tiny.work(slowly, squares[n]) for s, n in EXPECTED.items()})


def finished(tiny):
    return len(list(tiny.root.glob("assignments/autograded/*/tiny/tiny.ipynb")))


def assert_complete(tiny):
    assert column(tiny.grades(), "score") == EXPECTED
    with tiny.gradebook() as book:
        scores = {s.student_id: f"{s.score:g}" for s in book.assignment_submissions("tiny")}
    assert scores == EXPECTED


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_leaves_no_process_and_the_next_finishes_the_job(tiny, download, stop, capsys):
    (tiny.root / "assignments/gradebook.db").unlink()
    with running("course", "grade", "tiny", download, "--jobs", 2) as run:
        wait_until(lambda: finished(tiny) >= 2 or run.poll() is not None)
        descendants = run.children(recursive=True)
        run.send_signal(stop)
        run.wait()
    assert len(descendants) > 2 and finished(tiny) < len(EXPECTED)
    wait_until(lambda: all(map(has_ended, descendants)))

    halfway = column(tiny.export(), "score")
    assert "" in halfway.values() and all(halfway[s] in ("", EXPECTED[s]) for s in EXPECTED)
    tiny.grade(download, jobs=2)
    assert "Skipped" in capsys.readouterr().out
    assert_complete(tiny)


class Killed(BaseException):
    pass


@pytest.mark.parametrize(
    ("owner", "step", "calls_before"),
    [
        (ClassRecord, "save", 1),  # the files are in place, and the record does not say so
        (gradebook.Gradebook, "_rows", 1),  # in the midst of a transaction
        (batch, "write_whole", 0),  # the gradebook is written, the notebook is not
        (ClassRecord, "save", 2),  # all but the receipt
    ],
)
def test_a_resubmission_survives_a_stop_between_any_two_writes(tiny, owner, step, calls_before):
    tiny.grade({"a.ipynb": tiny.work(square="0")})
    real, calls = getattr(owner, step), []

    def stopping(*arguments):
        if len(calls) == calls_before:
            raise Killed
        calls.append(arguments)
        return real(*arguments)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):
        patch.setattr(owner, step, stopping)
        tiny.grade({"a.ipynb": tiny.work()})
    assert tiny.export()["a"]["score"] == ""
    assert tiny.grade({"a.ipynb": tiny.work()})["a"]["score"] == "5"


def test_two_runs_at_once_take_turns(tiny, download):
    (tiny.root / "assignments/gradebook.db").unlink()
    command, options = ("course", "grade", "tiny", download), {"stdout": subprocess.PIPE}
    with running(*command, **options) as first, running(*command, **options) as second:
        output = b"".join(run.communicate(timeout=PATIENCE)[0] for run in (first, second))
        assert first.returncode == second.returncode == 0
    assert output.count(b"Skipped 12 unchanged") == 1
    assert_complete(tiny)


def test_dask_gives_the_same_grades_when_a_worker_is_killed(tiny, download, tmp_path):
    from distributed import Client

    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    note = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start(*command):
            return stack.enter_context(running(*command, *loopback, cwd=tmp_path))

        start("dask", "scheduler", "--port", 0, "--scheduler-file", note)
        wait_until(lambda: note.exists() and note.read_text().endswith("}"))
        address = json.loads(note.read_text())["address"]
        victim, _ = (
            start("dask", "worker", address, "--name", name, "--nthreads", 1, "--no-nanny")
            for name in ("victim", "survivor")
        )
        client = stack.enter_context(Client(address))
        client.wait_for_workers(2, timeout=PATIENCE)
        workers = client.scheduler_info()["workers"]
        [target] = [key for key, worker in workers.items() if worker["name"] == "victim"]

        command = ("course", "grade", "tiny", download, "--scheduler", address)
        run = stack.enter_context(running(*command))
        wait_until(lambda: run.poll() is not None or finished(tiny) and client.processing()[target])
        victim.kill()
        assert finished(tiny) < len(EXPECTED)
        assert run.wait(PATIENCE) == 0
    assert_complete(tiny)


def test_an_absent_scheduler_is_named(tiny, download, monkeypatch):
    monkeypatch.setattr(executors, "CLUSTER_PATIENCE", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(CourseError, match="No Dask scheduler answers"):
            tiny.grade(download, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
