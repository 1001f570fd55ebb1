"""Work out what a file or folder holds, and decode it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from course_lib._support.duplicates import first_copies
from course_lib._support.progress import progress
from course_lib.datasets.assembly import Loaded, assemble
from course_lib.datasets.errors import DataError, note, shown
from course_lib.datasets.label_tables import Labelling, is_table, labels_from_tables
from course_lib.datasets.layout import read_layout
from course_lib.datasets.pictures import Album
from course_lib.datasets.preparation import Bands, Preparation, Size
from course_lib.datasets.records import Records
from course_lib.datasets.sources import Name, files_in


def read_files(
    path: Path, size: Size | None, bands: Bands | None, class_level: int | None, name: str
) -> Loaded:
    """The data set in a folder, archive or binary file."""
    records, album = Records(), Album(size, Preparation(bands))
    tables: dict[Name, bytes] = {}
    lone_batch = path.is_file() and path.suffix.lower() == ".bin"
    for file in progress(files_in(path), "Reading files"):
        if lone_batch or records.wants(file):
            records.add(file)
            continue
        album.add(file)
        if is_table(file.name):
            tables[file.name] = file.read()
    if records.files:
        if bands:
            raise DataError(f"bands is for pictures and .npz files, but {name} is binary files.")
        data, notes = records.dataset(name)
        return data, notes + not_loaded(album.names)
    if tables and path.is_file() and list(tables) == [(path.name,)]:
        raise DataError(f"Give the folder that holds both {path.name} and the pictures.")

    album.finish(files_in(path), choose_background=True)
    X = album.images()
    found = _labelling(album.names, tables, class_level)
    # Class by class and name by name, so that a folder and its archive give the same data.
    order = sorted(range(len(found.y)), key=lambda i: (found.y[i], album.names[found.pictures[i]]))
    pictures = found.pictures[order]
    X = X[pictures]
    checksums = np.array(album.checksums)[pictures, None] if album.checksums else None
    data, notes = assemble(
        X,
        found.y[order],
        found.class_names,
        found.is_test[order],
        name,
        titles=["/".join(album.names[picture]) for picture in pictures],
        originals=None if checksums is None else first_copies(checksums),
    )
    others = [file for file in _among_pictures(album) if file not in found.tables]
    return replace(data, preparation=album.preparation), not_loaded(others) + found.notes + notes


def not_loaded(files: list[Name]) -> list[str]:
    """A warning about files that are not pictures, if there are any."""
    return note("These files were not loaded as images", shown(files))


def _labelling(names: list[Name], tables: dict[Name, bytes], class_level: int | None) -> Labelling:
    """The classes that a labels.csv gives; or the folders; or else a table of another name."""
    try:
        by_folder = Labelling(np.arange(len(names)), *read_layout(names, class_level))
    except DataError as error:
        if not tables:
            raise
        return _by_table_alone(names, tables, f" {error}")
    if tables and len(by_folder.class_names) == 1:
        return _by_table_alone(names, tables)
    by_table = labels_from_tables(tables, names, has_class_folders=True)
    if by_table is None:
        return by_folder
    return replace(by_folder, tables=by_table.tables) if _repeats(by_table, by_folder) else by_table


def _by_table_alone(names: list[Name], tables: dict[Name, bytes], advice: str = "") -> Labelling:
    if by_table := labels_from_tables(tables, names, has_class_folders=False):
        return by_table
    raise DataError(
        f"{', '.join(shown(tables))} names none of the pictures beside a label. It needs rows "
        f"such as {names[0][-1]},cat.{advice}"
    ) from None


def _repeats(table: Labelling, folders: Labelling) -> bool:
    """Whether a table only says what the folders do, perhaps by number or of some pictures."""
    pairs = {
        (table.class_names[ours], folders.class_names[theirs])
        for ours, theirs in zip(table.y, folders.y[table.pictures], strict=True)
    }
    return (
        len(pairs) == len(table.class_names) == len({folder for _, folder in pairs})
        and all(label.isdigit() or label.lower() == folder.lower() for label, folder in pairs)
        and not (table.is_test & ~folders.is_test[table.pictures]).any()
    )


def _among_pictures(album: Album) -> list[Name]:
    folders = {picture[:-1] for picture in album.names}
    parents = {folder[:-1] for folder in folders}  # a whole class may be in some other format
    return [
        file
        for file in album.other_files
        if file[:-1] in folders or (len(file) > 1 and file[:-2] in parents)
    ]
