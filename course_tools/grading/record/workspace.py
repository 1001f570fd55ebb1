"""Where one assignment's student work is kept, and how it is written safely."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from course_tools.layout import Course


@dataclass(frozen=True)
class Workspace:
    """nbgrader's `submitted/` and `autograded/`, and our `receipts/` and `results/`."""

    course: Course
    name: str

    @property
    def submitted_root(self) -> Path:
        return self.course.assignments / "submitted"

    @property
    def receipts(self) -> Path:
        return self.course.assignments / "receipts" / self.name

    @property
    def results(self) -> Path:
        return self.course.assignments / "results" / self.name

    @property
    def notebook_name(self) -> str:
        return f"{self.name}.ipynb"

    def submitted(self, student_id: str) -> Path:
        return self.submitted_root / student_id / self.name

    def autograded(self, student_id: str) -> Path:
        return self.course.assignments / "autograded" / student_id / self.name / self.notebook_name

    def submitters(self) -> list[str]:
        """The students who have a folder for this assignment in `submitted/`."""
        folders = self.submitted_root.glob(f"[!.]*/{self.name}")
        return sorted(folder.parent.name for folder in folders if folder.is_dir())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the course's lock, which the system releases however this process ends."""
        import fcntl  # absent on Windows, where the other commands must still load

        self.receipts.parent.mkdir(exist_ok=True)
        with (self.receipts.parent / "lock").open("w") as lock:
            try:
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                print("Waiting for another run to finish.", flush=True)
                fcntl.lockf(lock, fcntl.LOCK_EX)
            yield
