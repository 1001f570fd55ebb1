"""Grades many students. Workers only compute; this process alone writes what they return."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from dataclasses import dataclass, replace

from course_tools.errors import CourseError
from course_tools.files import write_whole
from course_tools.grading.engine import Assignment, Graded, NeedsAttention, grade
from course_tools.grading.executors import Pool
from course_tools.grading.intake.choice import Choice, choose
from course_tools.grading.record.answer_digests import answer_digests
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.entries import digest, work_files
from course_tools.grading.record.gradebook import Gradebook
from course_tools.grading.record.standing import tests_digest
from course_tools.grading.record.student import Grading, Scored

QUEUED_PER_WORKER = 3  # enough that none idles, few enough that memory does not grow with a class


@dataclass
class Batch:
    assignment: Assignment
    record: ClassRecord
    gradebook: Gradebook

    def outstanding(self, student_ids: Iterable[str]) -> list[str]:
        """Those who are not yet graded on these very files with these very tests."""
        workspace = self.record.workspace
        in_gradebook = self.gradebook.student_ids()

        def is_done(student_id: str) -> bool:
            last = self.record.students[student_id].grading or Grading()
            return (
                not last.problem
                and student_id in in_gradebook
                and workspace.autograded(student_id).is_file()
                and last.fingerprint == self.assignment.fingerprint
                and last.files == digest(work_files(workspace.submitted(student_id)))
            )

        return [key for key in student_ids if not is_done(key)]

    def run(self, student_ids: Sequence[str], pool: Pool, isolated: bool) -> Iterator[str]:
        """Grade the students, yielding each id once its result is safely written."""
        if not student_ids:
            return
        source = self.record.workspace.course.source_notebook(self.assignment.name)
        running: dict[Future[Graded], tuple[str, Grading]] = {}
        try:
            solution = pool.executor.submit(grade, self.assignment, source.read_bytes(), isolated)
            for student_id in student_ids:
                grading, choice = self.prepare(student_id)
                if choice is None:
                    self.write(student_id, grading)
                    yield student_id
                    continue
                work = (self.assignment, choice.data, isolated, choice.beside)
                running[pool.executor.submit(grade, *work)] = student_id, grading
                if len(running) >= QUEUED_PER_WORKER * pool.workers:
                    yield from self._finish_some(running, solution)
            while running:
                yield from self._finish_some(running, solution)
        except (BrokenExecutor, CancelledError) as error:
            raise CourseError(
                "A grading process was stopped from outside, perhaps for lack of memory. What was "
                "graded is kept: run the command again, with fewer --jobs if this recurs."
            ) from error

    def prepare(self, student_id: str) -> tuple[Grading, Choice | None]:
        """What the record will say of this attempt, and the work to grade if there is any."""
        files = work_files(self.record.workspace.submitted(student_id))
        grading = Grading(digest(files), self.assignment.fingerprint, tests_digest(self.assignment))
        try:
            choice = choose(self.assignment, files, self.record.students[student_id].left_out)
        except NeedsAttention as error:
            return replace(grading, problem=str(error)), None
        return replace(grading, untouched=choice.untouched), choice

    def write(self, student_id: str, grading: Grading, graded: Graded | None = None) -> None:
        student = replace(self.record.students[student_id], grading=grading)
        if graded:
            last, now = student.scored or Scored(), Scored(grading.files, answer_digests(graded))
            changed = now.answers.items() - last.answers.items() if now.files != last.files else ()
            self.gradebook.record(student, graded, {grade_id for grade_id, _ in changed})
            write_whole(self.record.workspace.autograded(student_id), graded.notebook)
            student = replace(student, scored=now)
        self.record.save(student)  # last, so that a kill before it means grading again

    def _finish_some(
        self, running: dict[Future[Graded], tuple[str, Grading]], solution: Future[Graded]
    ) -> Iterator[str]:
        self.require_full_marks(solution.result())
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            (student_id, grading), graded = running.pop(future), None
            try:
                graded = future.result()
            except NeedsAttention as error:
                grading = replace(grading, problem=str(error))
            except (CourseError, OSError, BrokenExecutor, CancelledError):
                raise
            except Exception as error:  # one odd notebook must not hold up the class
                problem = f"The grader failed on it ({type(error).__name__}: {error})."
                grading = replace(grading, problem=problem)
            self.write(student_id, grading, graded)
            yield student_id

    def require_full_marks(self, solution: Graded) -> None:
        """A test that the instructor's own answer fails would cost the whole class its points."""
        for verdict in solution.verdicts:
            if not verdict.passed:
                raise CourseError(
                    f"No score was changed, because your own solution fails {verdict.grade_id} "
                    f"in {self.assignment.name}. A student would be told: “{verdict.hint}”\n"
                    "Run the source notebook to find the fault, mend it, and grade again."
                )
