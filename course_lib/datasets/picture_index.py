"""Find the picture that a table's cell names, with or without its folders and its ending."""

import re
from pathlib import PurePath

from course_lib.datasets.errors import DataError, listing, shown
from course_lib.datasets.layout import split_named
from course_lib.datasets.pictures import ENDINGS
from course_lib.datasets.sources import Name


class PictureIndex:
    """The pictures, filed under every tail of their paths: 1, cat/1 and pets/cat/1."""

    def __init__(self, names: list[Name]) -> None:
        self.names = names
        self._by_tail: dict[Name, list[int]] = {}
        self._folders: set[str] = set()
        for position, name in enumerate(names):
            tails = _tails(name)
            self._folders.update(tails[0][:-1])
            for tail in tails:
                self._by_tail.setdefault(tail, []).append(position)

    def knows(self, cell: str) -> bool:
        return _tails(_parts(cell))[-1] in self._by_tail

    def find(self, cell: str, table: Name) -> int | None:
        """The position of the picture that `cell` names in the file `table`, if it is there."""
        parts = _parts(cell)
        tails = [_tails(table[:-1] + parts)[0], *_tails(parts)]
        tail = next((tail for tail in tails if tail in self._by_tail), None)
        if tail is None:
            return None
        found = self._by_tail[tail]
        # The row for a deleted dog/1.jpg is not about cat/1.jpg, but C:/old/1.jpg may be.
        if len(tail) < len(parts) and tails[1][-len(tail) - 1] in self._folders:
            return None
        split = split_named(PurePath(table[-1]).stem)
        for is_likelier in (
            lambda name: name[: len(table) - 1] == table[:-1],
            lambda name: split and split in map(split_named, name[:-1]),
            lambda name: name[-len(parts) : -1] == parts[:-1],
            lambda name: parts[-1] in (name[-1], PurePath(name[-1]).stem),
        ):
            if len(found) > 1:
                found = [
                    position for position in found if is_likelier(self.names[position])
                ] or found
        if len(found) > 1:
            raise DataError(
                f"{cell} in {table[-1]} could be any of these. Write its folder and ending in the "
                f"table too:{listing(shown(self.names[position] for position in found))}"
            )
        return found[0]


def _parts(cell: str) -> Name:
    return tuple(part for part in re.split(r"[/\\]", cell) if part not in ("", ".", "..")) or ("",)


def _tails(name: Name) -> list[Name]:
    """The whole path, then ever less of it, without what people and spreadsheets change."""
    *folders, file = (" ".join(part.casefold().split()) for part in name)
    stem, dot, ending = file.rpartition(".")
    file = stem if dot + ending in ENDINGS else file
    file = (file.lstrip("0") or "0") if file.isdigit() else file
    return [(*folders[start:], file) for start in range(len(folders) + 1)]
