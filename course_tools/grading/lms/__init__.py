"""One module for each place that work comes from: it reads the download, and writes the upload."""

from course_tools.grading.lms.canvas import Canvas
from course_tools.grading.lms.common import Claim, Lms, Scores, Upload
from course_tools.grading.lms.moodle import Moodle

# Moodle's names are unmistakable, so it is asked first.
SYSTEMS: tuple[Lms, ...] = (Moodle(), Canvas())

__all__ = ["SYSTEMS", "Claim", "Lms", "Scores", "Upload"]
