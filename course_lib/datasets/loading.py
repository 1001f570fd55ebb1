"""Find the data that a name or a path stands for. docs/data.md describes every format.

The readers of pictures are imported where they are used, so that the sample loads without Pillow.
"""

import os
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from numbers import Integral
from pathlib import Path

from course_lib._support.progress import progress
from course_lib._support.validation import Array
from course_lib.datasets.cache import cached
from course_lib.datasets.dataset import Dataset
from course_lib.datasets.downloads import DOWNLOADS, fetch
from course_lib.datasets.embedded import fashion_sample
from course_lib.datasets.errors import MAX_SIDE, DataError, naming_missing_packages
from course_lib.datasets.npz import read_npz
from course_lib.datasets.preparation import Bands, Size
from course_lib.datasets.sources import files_in

Location = str | os.PathLike[str]
NAMES = ("sample", *DOWNLOADS)


@naming_missing_packages()
def load(
    source: Location | None = None,
    size: int | Size | None = None,
    bands: int | Bands | None = None,
    class_level: int | None = None,
) -> Dataset:
    """Load "sample", "cifar10", "fashion-mnist" or a path; by default, what COURSE_DATA names.

    A path may be a folder, zip or tar of pictures with one subfolder for each class or with a
    labels.csv, an .npz, or CIFAR-10 or IDX binary files. `size`, a side or (height, width), crops
    and scales the images. `bands`, counted from 1, names the one band of your pictures to use as
    grey, or the three to use as red, green and blue. `class_level` says which folders are
    the classes, where that is unclear: 1 for cat/indoor/001.jpg, and 2 for indoor/cat/001.jpg.
    With neither `source` nor COURSE_DATA, the result is the embedded Fashion-MNIST sample.
    """
    if source is None:
        source = os.environ.get("COURSE_DATA") or "sample"
    shape = None if size is None else _as_size(size)
    chosen = None if bands is None else _as_bands(bands)
    if class_level is not None and not (isinstance(class_level, Integral) and class_level >= 1):
        raise DataError(
            "class_level must be 1 if the outer folders are the classes, or 2 if their subfolders "
            f"are, not {class_level!r}."
        )
    name = known_name(source)
    if name and chosen:
        raise DataError(f"bands is for pictures and .npz files of your own, not for {name!r}.")
    if name == "sample":
        return _resized(fashion_sample(), shape)
    path = fetch(name) if name else _existing(source, f", and it is none of the names {NAMES}")
    title = DOWNLOADS[name].title if name else path.resolve().name
    if path.suffix.lower() == ".npz":
        data, notes = read_npz(path, title, chosen)
    else:
        from course_lib.datasets.reading import read_files

        options = (shape, chosen, class_level, title)
        data, notes = cached(path, options, lambda: read_files(path, *options))
    _report(notes)
    return _resized(data, shape)


@naming_missing_packages()
def load_pictures(source: Location | Iterable[Location], like: Dataset) -> Array:
    """Unlabelled pictures, prepared as a data set's images were and so ready for `predict`.

    `source` is a file, a folder (read in order of name), or a list of them.
    """
    from course_lib.datasets.pictures import Album
    from course_lib.datasets.reading import not_loaded

    if not isinstance(like, Dataset):
        raise TypeError("like must be the whole data set that load() returned: like=data.")
    locations = [source] if isinstance(source, str | os.PathLike) else source
    paths = [_existing(location) for location in locations]
    album = Album(like.X_train.shape[1:3], like.preparation)
    album.survey.has_8_bit = True  # as `like` has, if it has no scale
    order: list[int] = []
    for path in paths:
        for file in progress(files_in(path), "Reading files"):
            album.add(file)
        order += sorted(range(len(order), len(album.names)), key=album.names.__getitem__)
    album.finish(chain.from_iterable(map(files_in, paths)), choose_background=False)
    images = album.images(colour=like.X_train.ndim == 4)[order]
    _report(not_loaded(album.other_files))
    return images


def known_name(source: Location) -> str | None:
    """The name in NAMES that a string spells, in any letter case and with or without hyphens."""
    spellings = {name.replace("-", ""): name for name in NAMES}
    return spellings.get(re.sub(r"[-_ ]", "", source.lower())) if isinstance(source, str) else None


def _existing(source: Location, note: str = "") -> Path:
    if not isinstance(source, str | os.PathLike):
        raise TypeError(
            f"Give the path of a file or folder, not a value of type {type(source).__name__}. "
            "Images that are already in an array need no loading."
        )
    path = Path(source).expanduser()
    if not source or not path.exists():
        raise DataError(
            f"There is no file or folder {os.fspath(source)!r}{note}. Check the spelling, or give "
            f"the full path: a relative one starts from {Path.cwd()}."
        )
    return path


def _as_size(size: int | Size) -> Size:
    sides = tuple(size) if isinstance(size, tuple | list) else (size, size)
    if len(sides) != 2 or not all(isinstance(s, Integral) and 1 <= s <= MAX_SIDE for s in sides):
        raise DataError(
            f"size must be a number of pixels from 1 to {MAX_SIDE}, or (height, width), "
            f"not {size!r}."
        )
    return int(sides[0]), int(sides[1])


def _as_bands(bands: int | Bands) -> Bands:
    numbers = tuple(bands) if isinstance(bands, Iterable) else (bands,)
    if len(numbers) not in (1, 3) or not all(isinstance(n, Integral) and n >= 1 for n in numbers):
        raise DataError(
            "bands must be the number of one band, or of three as in (4, 3, 2), counting from 1, "
            f"not {bands!r}."
        )
    return tuple(map(int, numbers))


def _resized(data: Dataset, size: Size | None) -> Dataset:
    if size is None or size == data.X_train.shape[1:3]:
        return data
    from course_lib.datasets.pictures import stack

    X_train, X_test = (stack(X, size, colour=X.ndim == 4) for X in (data.X_train, data.X_test))
    return replace(data, X_train=X_train, X_test=X_test, is_default=False)


def _report(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=4)
