"""Has `nbgrader autograde` and formgrader grade as `course grade` does: see nbgrader_config.py."""

from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import NotebookExporter
from nbgrader.converters.base import NbGraderException
from nbgrader.preprocessors import AssignLatePenalties, SaveAutoGrades
from traitlets import Bool

from course_tools.errors import CourseError
from course_tools.grading.batch import Batch
from course_tools.grading.engine import Assignment, grade
from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.gradebook import open_gradebook
from course_tools.grading.record.standing import Standings
from course_tools.grading.record.workspace import Workspace
from course_tools.layout import Course


class SandboxExporter(NotebookExporter):
    """Autograde converts each notebook twice: into `autograded/`, then again to save its scores.

    The first conversion is where it is graded and recorded. A preprocessor would come too late,
    because nbconvert has by then refused every file that is not a tidy notebook.
    """

    parent: Any  # nbgrader's Autograde
    isolated = Bool(True, help="False runs students' code with all your rights.").tag(config=True)

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._assignments: dict[str, Assignment] = {}

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> Any:
        """nbgrader's own way of saving scores would reopen every mark, and is left out."""
        if not isinstance(preprocessor, SaveAutoGrades | AssignLatePenalties):
            super().register_preprocessor(preprocessor, enabled)

    def from_filename(self, filename: str, resources: Any = None, **kwargs: Any) -> Any:
        folder, names = Path(self.parent.coursedir.root), resources["nbgrader"]
        workspace = Workspace(Course(folder.parent, folder.name), names["assignment"])
        if Path(filename).absolute() == workspace.autograded(names["student"]).absolute():
            return super().from_filename(filename, resources, **kwargs)
        expected = workspace.submitted(names["student"]) / workspace.notebook_name
        try:
            if Path(filename).absolute() != expected.absolute():
                raise CourseError(f"An assignment here is one notebook, which goes in {expected}.")
            notebook = self._grade(workspace, names["student"])
        except CourseError as error:
            raise NbGraderException(f"{filename} was not graded. {error}") from None
        return self.from_notebook_node(nbformat.reads(notebook, 4), resources, **kwargs)

    def _grade(self, workspace: Workspace, student_id: str) -> str:
        with workspace.locked(), open_gradebook(workspace) as gradebook:
            name, checked = workspace.name, self._assignments
            assignment = checked.get(name) or Assignment.load(workspace.course.assignments, name)
            record = ClassRecord(workspace, only=student_id)
            batch = Batch(assignment, record, gradebook)
            if name not in checked:
                solution = workspace.course.source_notebook(name).read_bytes()
                batch.require_full_marks(grade(assignment, solution, self.isolated))
                gradebook.register(made_up=())
                checked[name] = assignment
            grading, choice = batch.prepare(student_id)
            if not choice:
                batch.write(student_id, grading)
                raise CourseError(grading.problem)
            graded = grade(assignment, choice.data, self.isolated, choice.beside)
            batch.write(student_id, grading, graded)
            standing, _ = Standings(assignment, record, gradebook).of(student_id)
            gradebook.settle([(standing.student, standing.late.time, standing.penalty)])
        return graded.notebook
