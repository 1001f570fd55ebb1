"""Turn a source notebook into what students get, by nbgrader's steps under a course's settings."""

import copy
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbconvert import Exporter
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import ClearSolutions, IncludeHeaderFooter, InstantiateTests
from traitlets.config import Config

from course_tools.assignments.config import nbgrader_config, working_in
from course_tools.assignments.handouts import DECLARED, files_beside, handed_out
from course_tools.assignments.leaks import holds_secrets, leak_in
from course_tools.assignments.regions import STOCK, Regions, regions_under
from course_tools.errors import CourseError
from course_tools.notebooks.cleaning import clean
from course_tools.notebooks.reading import read_notebook

# Steps of nbgrader's list that would write to the gradebook, or that `prepare` takes by itself.
_LEFT_OUT = ("SaveCells", "IncludeHeaderFooter", "RefuseLeaks")


@dataclass(frozen=True)
class Release:
    name: str
    regions: Regions
    original: NotebookNode  # with its secrets, and with the course's header and footer
    notebook: NotebookNode  # as students get it
    files: dict[str, bytes]  # handed out beside it, by relative path
    kept_back: list[str]  # the other files beside the source, which only tests may read

    @property
    def text(self) -> str:
        return nbformat.writes(self.notebook) + "\n"

    @property
    def notice(self) -> str:
        """What was kept back, for the instructor. Empty if nothing was."""
        names = ", ".join(self.kept_back[:20])
        more = f" and {len(self.kept_back) - 20:,} more" if len(self.kept_back) > 20 else ""
        return names and (
            f"Not handed out with {self.name}: {names}{more}. To hand a file out, name it in the "
            f'notebook, or list it under "{DECLARED}" in the notebook\'s metadata.'
        )

    def write(self, folder: Path) -> None:
        for name, content in (self.files | {f"{self.name}.ipynb": self.text.encode()}).items():
            path = folder / name
            if not path.is_file() or path.read_bytes() != content:  # Sphinx goes by the times
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)


def prepare(source: Path, folder: Path, config: Config | None = None) -> Release:
    """Write nothing, and refuse whatever could leak. `folder` is nbgrader's course directory."""
    source, folder = source.absolute(), folder.absolute()
    with _refusing(source.name), working_in(folder):
        converter, exporter = _converter(folder, config or nbgrader_config(folder))
        regions = regions_under(exporter)
        original = _read_checked(source, exporter, regions)
        ids = {"student": ".", "assignment": source.stem, "notebook": source.stem}
        resources = {"nbgrader": ids, "metadata": {"name": source.stem, "path": str(source.parent)}}
        text, _ = exporter.from_notebook_node(original, resources)
        notebook = clean(nbformat.reads(text, as_version=4))
        _require_cleared(original, notebook, exporter, regions, source.name)

        names = files_beside(source, converter.coursedir.ignore)
        shared = handed_out(source, names, original, notebook)
        files = {name: _content(source.parent / name, regions) for name in sorted(shared)}
    kept_back = [name for name in names if name not in shared]
    return Release(source.stem, regions, original, notebook, files, kept_back)


def course_regions(folder: Path) -> Regions:
    """The delimiters of the course whose nbgrader directory is `folder`."""
    if not folder.is_dir():
        return STOCK
    folder = folder.absolute()
    with _refusing("The course"), working_in(folder):
        return regions_under(_converter(folder, nbgrader_config(folder))[1])


@contextmanager
def _refusing(what: str) -> Iterator[None]:
    """Settings may name any step and give it any value, so any error may come of them."""
    try:
        yield
    except CourseError:
        raise
    except Exception as error:
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise CourseError(
            f"{what} cannot be released. Mend its nbgrader metadata or settings: {reason}"
        ) from error


def _converter(folder: Path, config: Config) -> tuple[GenerateAssignment, Exporter]:
    """As `nbgrader generate_assignment` sets them up."""
    config = copy.deepcopy(config)
    for application in ("NbGrader", "GenerateAssignmentApp"):
        config.merge(config[application])
    config.merge(Config({step: {"enabled": False} for step in _LEFT_OUT}))
    converter = GenerateAssignment(CourseDirectory(config=config, root=str(folder)), config=config)
    exporter = converter.exporter_class(parent=converter, config=converter.config)
    for step in converter.preprocessors:
        exporter.register_preprocessor(step)
    return converter, exporter


def _read_checked(source: Path, exporter: Exporter, regions: Regions) -> NotebookNode:
    """The source between its header and its footer."""
    around = IncludeHeaderFooter(parent=exporter)
    generated = InstantiateTests(parent=exporter).autotest_delimiter
    notebook, cells = read_notebook(source), []
    for path in filter(None, [around.header, source, around.footer]):
        part = notebook if path is source else read_notebook(Path(path).absolute())
        where = "" if path is source else f" of {path}"
        for number, cell in enumerate(part.cells, start=1):
            problem = leak_in(cell, regions)
            if cell.cell_type == "code" and generated in cell.source:
                name = cell.metadata.get("nbgrader", {}).get("grade_id", "no id")
                problem = f"({name}) uses ### {generated}, which is not supported. Write it out."
            if problem:
                raise CourseError(
                    f"{source.name} was not released, because cell {number}{where} {problem}"
                )
        cells += part.cells
    notebook.cells = cells
    _settle_ids(notebook)
    MetadataValidator().validate_nb(notebook)
    return notebook


def _settle_ids(notebook: NotebookNode) -> None:
    """nbformat would make up missing and repeated ids at random, and each release would differ."""
    seen = set()
    for index, cell in enumerate(notebook.cells):
        if notebook.nbformat_minor < 5:  # the first with cell ids
            cell.pop("id", None)
            continue
        if "id" not in cell or cell.id in seen:
            cell.id = hashlib.sha256(str(index).encode()).hexdigest()[:8]
        seen.add(cell.id)


def _require_cleared(
    original: NotebookNode, notebook: NotebookNode, exporter: Exporter, regions: Regions, name: str
) -> None:
    """Settings can switch off or leave out the very steps that remove secrets."""
    stubs = ClearSolutions(parent=exporter)
    solutions = {
        cell.source for cell in original.cells if cell.metadata.get("nbgrader", {}).get("solution")
    } - {stubs.text_stub, *stubs.code_stub.values()}
    for number, cell in enumerate(notebook.cells, start=1):
        is_answer = cell.metadata.get("nbgrader", {}).get("solution")
        if (is_answer and cell.source in solutions) or any(r.begin in cell.source for r in regions):
            raise CourseError(
                f"{name} was not released, because nbgrader's settings leave the secrets in cell "
                f"{number}. Restore the steps ClearSolutions, ClearHiddenTests and ClearMarkScheme."
            )


def _content(path: Path, regions: Regions) -> bytes:
    content = path.read_bytes()
    if holds_secrets(content, regions):
        raise CourseError(
            f"{path} holds solutions or hidden tests, or is a zip of notebooks, and the notebook "
            "beside it would hand it out. Move the file elsewhere, or stop naming it."
        )
    if path.suffix == ".ipynb":
        return nbformat.writes(clean(read_notebook(path))).encode()
    return content
