"""Find the column of a table that says which pictures are for testing."""

import re
from collections import Counter

from course_lib.datasets.errors import DataError, listing
from course_lib.datasets.layout import SPLIT_WORDS, for_testing, split_named
from course_lib.datasets.sources import Name

Columns = dict[int, list[str]]  # the cells of each, by its position in the table

SPLIT_HEADINGS = ("split", "set", "subset", "partition", "usage")
YES, NO = ("1", "true", "yes", "y"), ("0", "false", "no", "n", "")
WHOLE_FLOAT = re.compile(r"^(-?\d+)[.,]0+$")  # 1.0, as pandas writes 1 in a column with gaps


def split_columns(heading: list[str], columns: Columns, has_spare: bool) -> Columns:
    """The columns that divide the pictures, each as words such as "train" and "test".

    Unless the table `has_spare` columns, its only one holds the classes, whatever they are called.
    """
    divisions = {}
    for column in columns:
        cells = _spelled_out(heading[column], columns[column])
        kinds = Counter(split_named(cell) for cell in cells if cell)
        if heading[column].lower() in SPLIT_HEADINGS and any(kinds):
            return {column: cells}
        divides = (
            kinds["train"] and (kinds["test"] or kinds["val"]) and 2 * kinds[""] < kinds.total()
        )
        if divides and has_spare:
            divisions[column] = cells
    return divisions


def _spelled_out(title: str, cells: list[str]) -> list[str]:
    """The 0 and 1 under a heading such as is_test as "train" and "test"; other cells unchanged."""
    word = re.sub(r"^(is|in|for)[-_ ]?", "", title.lower())
    if not (split := split_named(word)) or SPLIT_WORDS.sub("", word):
        return cells
    flags = [WHOLE_FLOAT.sub(r"\1", cell).lower() for cell in cells]
    # Where most rows are "valid", the word has its everyday meaning.
    everyday = split == "val" and 2 * sum(flag in YES for flag in flags) > len(flags)
    if everyday or not set(flags) <= {*YES, *NO}:
        return cells
    return [split if flag in YES else "test" if split == "train" else "train" for flag in flags]


def agreed_splits(table: Name, heading: list[str], divisions: Columns) -> list[str]:
    """Each row's "train", "val" or "test", on which the columns must agree; or an empty list."""
    splits: list[str] = []
    for column, cells in divisions.items():
        if odd := sorted(cell for cell in set(cells) if cell and not split_named(cell)):
            raise DataError(
                f"The column {heading[column]!r} of {table[-1]} must say train, val or test. "
                f"Change these, or remove the column:{listing(odd)}"
            )
        earlier, splits = splits, [split_named(cell) for cell in cells]
        if earlier and (for_testing(earlier) != for_testing(splits)).any():
            raise DataError(
                f"These columns of {table[-1]} give different test sets. Head the one to use "
                f"'split', with train or test below it:{listing([heading[c] for c in divisions])}"
            )
    return splits
