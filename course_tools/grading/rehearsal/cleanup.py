"""Keeps a made-up class out of a real one's results."""

import shutil
from contextlib import suppress

from course_tools.grading.record.class_record import ClassRecord
from course_tools.grading.record.gradebook import Gradebook


def made_up_ids(record: ClassRecord) -> set[str]:
    return {key for key, student in record.students.items() if student.made_up}


def end_rehearsal(record: ClassRecord, gradebook: Gradebook) -> int:
    """Remove the made-up students if a real one has handed in. Return how many went."""
    workspace, made_up = record.workspace, made_up_ids(record)
    if set(workspace.submitters()) <= made_up:
        return 0
    gradebook.remove(made_up)
    for key in made_up:
        for folder in (workspace.submitted(key), workspace.autograded(key).parent):
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):  # it may hold other assignments
                folder.parent.rmdir()
        record.forget(key)
    record.save_all()
    return len(made_up)
