"""Reads a table as spreadsheets save it, and writes one that they cannot take for formulas."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from course_lib._support.encodings import encoding_of
from course_tools.errors import CourseError

MAX_BYTES = 50 * 10**6
HEADER_WITHIN = 50  # rows from the top
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Each one more makes the others less certain, so these are the most used.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman", "cp1251", "gb18030")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

Row = dict[str, str]
_Lines = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Table:
    """Headings are in lower case, without spaces or marks."""

    titles: dict[str, str]  # each heading as it was written
    rows: list[tuple[int, Row]]  # with their line numbers
    code_page: str  # "" for Unicode and workbooks, which leave no doubt


def read_table(path: Path, known: Collection[str]) -> Table:
    """The header is the row with the most `known` headings. Without any, there are no rows."""
    if not path.is_file():
        raise CourseError(f"There is no file called {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise CourseError(f"{path} is over {MAX_BYTES // 10**6} MB. Is it the right file?")
    data, encoding = path.read_bytes(), "utf-8"
    try:
        if data.startswith(WORKBOOK_SIGNATURES):
            lines = _sheet(path, data, known)
        else:
            encoding = encoding_of(data, ENCODINGS)
            text = data.decode(encoding)
            readings = (_split(text, separator) for separator in ",;\t|")
            lines = max((_from_header(each, known) for each in readings), key=lambda r: r[0])[1]
    except (csv.Error, UnicodeError, CalamineError) as error:
        raise CourseError(
            f"{path} cannot be read as a table ({error}). Save it as .xlsx or as CSV UTF-8."
        ) from error

    titles, body = (lines[0][1], lines[1:]) if lines else ([], [])
    header = list(map(_heading, titles))
    for heading in known:
        if header.count(heading) > 1:
            raise CourseError(f"{path} has two columns called {heading!r}. Remove one.")
    for line, cells in body:
        if any(
            "\n" in cell and heading in known for heading, cell in zip(header, cells, strict=False)
        ):
            raise CourseError(
                f"{path}, up to line {line}: a quotation mark is not closed, or a name holds a "
                "line break. Give each student one line."
            )
        if any(cells[len(header) :]):
            raise CourseError(
                f"{path}, line {line}, has more cells than the header. "
                "Put quotation marks round a name that holds a comma."
            )
    rows = [
        (line, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)))
        for line, cells in body
        if list(map(_heading, cells)) != header
    ]
    code_page = "" if encoding.lower().startswith(("utf", "ascii")) else encoding
    return Table(dict(zip(header, titles, strict=True)), rows, code_page)


def number(cell: str) -> float | None:
    """The number in a cell, whose last point or comma is the decimal one, or else None."""
    found = re.fullmatch(r"(\d[\d., ]*?)(?:[.,](\d+))?", cell)
    return float(re.sub(r"\D", "", found[1]) + f".{found[2] or 0}") if found else None


def points(value: float | None) -> str:
    return "" if value is None else f"{round(value, 4):.10g}"


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_written, row) for row in rows)
    return text.getvalue()


def _written(value: object) -> str:
    if value is None or isinstance(value, int | float):
        return points(value)
    text = str(value)
    return f"'{text}" if text != "-" and text.lstrip(" ").startswith(FORMULA_STARTS) else text


def _sheet(path: Path, data: bytes, known: Collection[str]) -> _Lines:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    tables = {}
    for name in workbook.sheet_names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        rows = sheet.to_python(skip_empty_area=False)
        tables[name] = _from_header(_tidied(enumerate(rows, 1)), known)
    most = max(matches for matches, _ in tables.values())
    best = [name for name, (matches, _) in tables.items() if matches == most]
    if most and len(best) > 1:
        raise CourseError(
            f"{path} has a list on each of the sheets {', '.join(best)}. Put the class on one."
        )
    return tables[best[0]][1]


def _split(text: str, separator: str) -> _Lines:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    return _tidied((reader.line_num, cells) for cells in reader)


def _from_header(lines: _Lines, known: Collection[str]) -> tuple[int, _Lines]:
    """How many known headings the header has, and the lines from it on."""
    counts = [len({*map(_heading, cells)} & {*known}) for _, cells in lines[:HEADER_WITHIN]]
    most = max(counts, default=0)
    return most, lines[counts.index(most) :] if most else []


def _tidied(rows: Iterable[tuple[int, Sequence[object]]]) -> _Lines:
    lines = ((line, list(map(_tidy, cells))) for line, cells in rows)
    return [(line, cells) for line, cells in lines if any(map(_heading, cells))]


def _tidy(cell: object) -> str:
    visible = re.sub("[\u200b\ufeff\x1a]", "", unicodedata.normalize("NFC", str(cell)))
    text = re.sub(r"[^\S\n]+", " ", visible).strip()
    return re.sub(r"""^(?:="(.*)"|'(\d+))$""", r"\1\2", text)  # ways to keep leading zeros


def _heading(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell.casefold())
