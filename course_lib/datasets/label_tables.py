"""Read each picture's class from a table such as labels.csv."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import PurePath

import numpy as np

from course_lib._support.encodings import encoding_of
from course_lib._support.validation import Array
from course_lib.datasets.errors import DataError, listing, note, shown
from course_lib.datasets.layout import for_testing, numbered, split_named, splits_of
from course_lib.datasets.picture_index import PictureIndex
from course_lib.datasets.sources import Name
from course_lib.datasets.split_columns import WHOLE_FLOAT, agreed_splits, split_columns

Rows = list[list[str]]

TABLE_NAME = re.compile(r".*(label|class|train|test|val|metadata|annotation|truth).*\.[ct]sv", re.I)
# What spreadsheets save in.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "mac-roman", "cp932", "cp949", "gb18030"),
    *("big5hkscs", *(f"cp{page}" for page in range(1250, 1258))),
)
FILE_HEADING = re.compile(r"file|image|img|picture|photo|path|name|id", re.I)
LABEL_HEADINGS = ("label", "class", "category", "target", "species")  # the first is preferred
ROWS_TRIED = 200  # to find the separator and the column of file names


@dataclass(frozen=True)
class Labelling:
    """The labels of some of an album's pictures."""

    pictures: Array  # their positions in the album
    y: Array
    class_names: list[str]
    is_test: Array
    tables: list[Name] = field(default_factory=list)  # those that were used
    notes: list[str] = field(default_factory=list)


def is_table(name: Name) -> bool:
    """Whether a file is named as a table of labels might be."""
    return bool(TABLE_NAME.fullmatch(name[-1]))


def labels_from_tables(
    tables: dict[Name, bytes], names: list[Name], has_class_folders: bool
) -> Labelling | None:
    """What the tables say of the pictures called `names`, or None if they mention none."""
    if has_class_folders:
        tables = {name: text for name, text in tables.items() if _surely_labels(name)}
    if not tables:
        return None
    index = PictureIndex(names)
    labels: dict[int, str] = {}
    splits: dict[int, str] = {}
    used: list[Name] = []
    absent = []
    # Once labels.csv has served, a metadata.csv beside it is about something else.
    for table in sorted(tables, key=lambda name: (not _surely_labels(name), name)):
        if used and _surely_labels(used[0]) and not _surely_labels(table):
            break
        entries = _entries(table, tables[table], index)
        if has_class_folders and len({label for _, label, _ in entries}) == len(entries):
            continue  # it lists the classes, and their numbers only look like pictures' names
        used += [table] if entries else []
        for file, label, split in entries:
            picture = index.find(file, table)
            if picture is None:
                absent.append(file)
            elif label:
                if labels.setdefault(picture, label) != label:
                    raise DataError(
                        f"{table[-1]} calls {file} {label!r}, but it is also called "
                        f"{labels[picture]!r}. Give each picture one label, or, if the "
                        "folders are the classes, move the table away."
                    )
                splits[picture] = split or splits.get(picture, "")
    if not labels:
        return None
    pictures = sorted(labels)
    if {"test", "val"} & set(splits.values()) and {"train", ""} & set(splits.values()):
        division = [splits[picture] for picture in pictures]
    else:
        division = splits_of([names[picture] for picture in pictures])
    unlabelled = shown(name for picture, name in enumerate(names) if picture not in labels)
    notes = note("These pictures have no label in the table, and were left out", unlabelled)
    notes += note("The table has rows for these pictures, which are not there", absent)
    y, class_names = numbered([labels[picture] for picture in pictures])
    return Labelling(np.array(pictures), y, class_names, for_testing(division), used, notes)


def _surely_labels(table: Name) -> bool:
    return "label" in table[-1].lower()


def _entries(table: Name, contents: bytes, index: PictureIndex) -> list[tuple[str, str, str]]:
    """(file, label, split) from each row of a table; none if it is not about these pictures."""
    text = contents.decode(encoding_of(contents, ENCODINGS), errors="replace")
    text = unicodedata.normalize("NFC", text)
    readings = [_rows(text, separator, table) for separator in ",;\t|"]
    scores = {
        (reading, column): _score([row[column] for row in rows[:ROWS_TRIED]], index)
        for reading, rows in enumerate(readings)
        if rows and len(rows[0]) > 1
        for column in range(len(rows[0]))
    }
    if not scores or max(scores.values())[0] == 0:
        return []
    reading, files = max(scores, key=scores.__getitem__)
    heading, rows = _heading_and_body(readings[reading], files, index)
    others = [c for c in range(len(heading)) if c != files and any(row[c] for row in rows)]
    cells = {c: [row[c] for row in rows] for c in others if _rank(heading[c]) is None}
    divisions = split_columns(heading, cells, has_spare=len(others) > 1)
    labels = _label_column(table, heading, rows, [c for c in others if c not in divisions])
    if labels is None:
        return []
    by_name = [split_named(PurePath(table[-1]).stem)] * len(rows)
    splits = agreed_splits(table, heading, divisions) or by_name
    return [
        (row[files], WHOLE_FLOAT.sub(r"\1", row[labels]), split)
        for row, split in zip(rows, splits, strict=True)
    ]


def _rows(text: str, separator: str, table: Name) -> Rows:
    """The rows that are not blank, all equally long, with no spaces round their cells."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows = [[" ".join(cell.split()) for cell in row] for row in reader]
    except csv.Error as error:
        raise DataError(f"Cannot read {table[-1]} ({error}). Save it again as CSV.") from error
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows if any(row)]


def _score(cells: list[str], index: PictureIndex) -> tuple[int, bool]:
    """How like a column of file names this is. Row numbers may match as many as names do."""
    named = sum(map(index.knows, set(cells)))
    return named, any(FILE_HEADING.search(cell) for cell in cells[:3])


def _heading_and_body(rows: Rows, files: int, index: PictureIndex) -> tuple[list[str], Rows]:
    """The heading, which may follow a title or be missing, and the rows below it."""
    start = next(number for number, row in enumerate(rows) if index.knows(row[files]))
    above = [row for row in rows[:start] if row[files] and sum(map(bool, row)) > 1]
    known = [row for row in above if any(_rank(cell) is not None for cell in row)]
    heading = next(iter(known or above), None)
    if heading is None:
        return [""] * len(rows[0]), [row for row in rows[start:] if row[files]]
    return heading, [
        row for row in rows[rows.index(heading) + 1 :] if row[files] and row != heading
    ]


def _label_column(table: Name, heading: list[str], rows: Rows, columns: list[int]) -> int | None:
    ranks = {c: rank for c in columns if (rank := _rank(heading[c])) is not None}
    if ranks:
        columns = [c for c in ranks if ranks[c] == min(ranks.values())]
    elif len(columns) > 1:  # a column that never repeats itself numbers the rows
        columns = [c for c in columns if len({row[c] for row in rows}) < len(rows)] or columns
    if len(columns) > 1:
        raise DataError(
            f"Which column of {table[-1]} holds the classes? Head one column 'label', with the "
            f"name of one class in each row. It could be any of:"
            f"{listing([heading[c] or f'column {c + 1}' for c in columns])}"
        )
    return columns[0] if columns else None


def _rank(title: str) -> tuple[bool, int] | None:
    """How surely a heading is that of the labels, the least being the surest; or None."""
    words = re.findall(r"[a-z]+", title.lower())
    for rank, wanted in enumerate(LABEL_HEADINGS):
        forms = (wanted, f"{wanted}s", f"{wanted}es", f"{wanted}name")
        if words and words[0] in forms and words[1:] in ([], ["name"], ["id"]):
            return words[1:] == ["id"], rank
    return None
