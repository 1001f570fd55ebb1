"""Sends `nbgrader generate_assignment` and formgrader's Generate through the one release path.

Every course's nbgrader_config.py names this module, so it keeps its address.
"""

import shutil
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor

from course_tools.assignments.config import nbgrader_config
from course_tools.assignments.preparation import prepare
from course_tools.errors import CourseError


class RefuseLeaks(NbGraderPreprocessor):
    """nbgrader's own steps go on to fill the gradebook, but `prepare` decides what is written."""

    parent: Any  # the exporter, whose parent is nbgrader's GenerateAssignment

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._converter = self.parent.parent
        # nbgrader has just listed every notebook in each folder, backups and notes included.
        for folder, notebooks in self._converter.assignments.items():
            own = [path for path in notebooks if Path(path).stem == Path(folder).name]
            notebooks[:] = own or notebooks
        self._has_last_step = False

    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        if "release" in resources:  # nbgrader reads its settings, and adds this step, many times
            return nb, resources
        name, folder = resources["nbgrader"]["assignment"], Path(self._converter.coursedir.root)
        if resources["metadata"]["name"] != name:
            raise CourseError(f"An assignment here is one notebook, called {name}.ipynb.")
        nbgrader_config(folder)  # nbgrader has passed over any file that failed to load
        source = Path(resources["metadata"]["path"], f"{name}.ipynb")
        release = resources["release"] = prepare(source, folder, self.config)

        destination = Path(self._converter._format_dest(name, "."))
        if destination.exists():
            shutil.rmtree(destination)  # nbgrader has copied all that lies beside the source
        release.write(destination)
        if release.notice:
            self.log.warning("%s", release.notice)
        if not self._has_last_step:
            self.parent.register_preprocessor(_released)
            self._has_last_step = True
        return nb, resources


def _released(nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
    return resources["release"].notebook, resources
