"""The secret regions of a source notebook, with the delimiters that a course has set."""

from dataclasses import dataclass
from typing import NamedTuple

from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions
from traitlets.config import Configurable

from course_tools.errors import CourseError


@dataclass(frozen=True)
class Region:
    begin: str  # nbgrader takes any line that holds this text for the marker
    end: str
    flag: str  # that a cell needs in its nbgrader metadata to hold such a region
    cell_kind: str


class Regions(NamedTuple):
    solution: Region
    hidden_tests: Region
    mark_scheme: Region

    @property
    def markers(self) -> list[str]:
        return [marker for region in self for marker in (region.begin, region.end)]


def regions_under(exporter: Configurable | None) -> Regions:
    """As the steps of this exporter read them. None gives nbgrader's own."""

    def region(step: type[Configurable], word: str, flag: str, cell_kind: str) -> Region:
        if exporter:
            _refuse_unknown_options(step, exporter)
        settings = step(parent=exporter)
        begin, end = (getattr(settings, f"{edge}_{word}_delimeter") for edge in ("begin", "end"))
        return Region(begin, end, flag, cell_kind)

    return Regions(
        region(ClearSolutions, "solution", "solution", "an answer cell"),
        region(ClearHiddenTests, "test", "grade", "an 'Autograder tests' cell"),
        region(ClearMarkScheme, "mark_scheme", "task", "a 'Manually graded task' cell"),
    )


def _refuse_unknown_options(step: type[Configurable], exporter: Configurable) -> None:
    """nbgrader spells it "delimeter", and merely warns of the right spelling."""
    known = step.class_trait_names(config=True)
    for option in exporter.config[step.__name__].keys() - known:
        raise CourseError(
            f"nbgrader's settings have {step.__name__}.{option}, which it would ignore. "
            f"Write one of these exactly: {', '.join(sorted(known))}."
        )


STOCK = regions_under(None)
