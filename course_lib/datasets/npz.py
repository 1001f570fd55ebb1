"""Images and labels saved with numpy.savez."""

import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from course_lib._support.batching import by_blocks, row_blocks
from course_lib._support.validation import Array
from course_lib.datasets.assembly import Loaded, assemble
from course_lib.datasets.errors import DataError, check_image_bytes, note
from course_lib.datasets.layout import for_testing, split_named
from course_lib.datasets.preparation import Bands, Preparation, chosen_bands
from course_lib.datasets.sources import DAMAGE, unreadable
from course_lib.datasets.value_range import Survey

# An array's name is one of these words, the first preferred, with or without one for its split.
IMAGE_WORDS = ("x", "images", "image", "imgs", "img", "pictures", "inputs", "features", "data")
LABEL_WORDS = ("y", "labels", "label", "targets", "target")
CLASS_NAME_KEYS = ("classnames", "classes", "labelnames", "targetnames")


def read_npz(path: Path, name: str, bands: Bands | None) -> Loaded:
    """The data set in an .npz file."""
    arrays = _arrays(path)
    pairs = _pairs(arrays, path.name)
    images = [_channels_last(arrays[key], key, bands) for key, _ in pairs.values()]
    labels = [np.atleast_1d(arrays[key].squeeze()) for _, key in pairs.values()]
    for (x_key, y_key), X, y in zip(pairs.values(), images, labels, strict=True):
        if y.shape != (len(X),):
            raise DataError(
                f"{y_key} must hold one label for each of the {len(X)} images in {x_key}, but its "
                f"shape is {y.shape}. For one-hot rows, save y.argmax(axis=1)."
            )
        if X.shape[1:] != images[0].shape[1:]:
            raise DataError(
                f"The training images are {images[0].shape[1:]} but those in {x_key} are "
                f"{X.shape[1:]}. Save them in one shape."
            )
    y, class_names = _numbered(np.concatenate(labels), _class_names(arrays))
    is_test = np.repeat(for_testing(list(pairs)), [len(X) for X in images])
    X, preparation = _as_pixels(images, bands)
    titles = [f"{key}[{index}]" for key, _ in pairs.values() for index in range(len(arrays[key]))]
    data, notes = assemble(X, y, class_names, is_test, name, titles)
    used = {key for pair in pairs.values() for key in pair}
    unused = [key for key, array in arrays.items() if array.ndim > 2 and key not in used]
    notes += note("These arrays were not loaded. A test set needs both X_test and y_test", unused)
    return replace(data, preparation=preparation), notes


def _arrays(path: Path) -> dict[str, Array]:
    try:
        with zipfile.ZipFile(path) as archive:
            check_image_bytes(sum(member.file_size for member in archive.infolist()))
        with np.load(path, allow_pickle=False) as arrays:
            return {key: np.asarray(arrays[key]) for key in arrays}
    except DataError:
        raise
    except (*DAMAGE, MemoryError) as error:
        raise unreadable(path, error) from error
    except ValueError as error:
        raise DataError(
            f"Cannot read {path.name} ({error}). Save only arrays of numbers or strings: "
            "Python objects are pickled, and a pickle can run code, so it is never loaded."
        ) from error


def _pairs(arrays: dict[str, Array], file: str) -> dict[str, tuple[str, str]]:
    """The names of the images and the labels, for "train" and for any other split."""
    if arrays.keys() == {"arr_0", "arr_1"}:  # np.savez(path, images, labels)
        return {"train": ("arr_0", "arr_1")}
    stacks = [key for key, array in arrays.items() if array.ndim > 2]
    images = _by_split(list(arrays), IMAGE_WORDS) | _by_split(stacks, IMAGE_WORDS)
    # Beside images and labels, x and y are likely to be coordinates.
    has_x = any(_by_split([key], ("x",)) for key in images.values())
    labels = _by_split(list(arrays), LABEL_WORDS if has_x else (*LABEL_WORDS[1:], "y"))
    for keys in (images, labels):  # beside X_train, a plain X is the whole that it was cut from
        if plain := keys.pop("", None):
            keys.setdefault("train", plain)
    if "train" not in images.keys() & labels.keys() or labels.keys() - images.keys():
        raise DataError(
            f"{file} holds {', '.join(arrays) or 'nothing'}. Save it with the names X and y, and "
            "X_test and y_test if there is a test set: np.savez(path, X=images, y=labels)."
        )
    return {s: (images[s], labels[s]) for s in ("train", "val", "test") if s in labels}


def _by_split(keys: list[str], words: tuple[str, ...]) -> dict[str, str]:
    """For each split, or "" for none, the key that is one of `words` with that split's name."""
    found: dict[str, str] = {}
    for word in words:
        for key in keys:
            if match := re.fullmatch(f"{word}(.*)|(.*){word}", _letters(key)):
                rest = match[1] or match[2] or ""
                split = split_named({"tr": "train", "te": "test"}.get(rest, rest))
                if split or not rest:
                    found.setdefault(split, key)
    return found


def _letters(key: str) -> str:
    return re.sub(r"[-_. ]", "", key.lower())


def _class_names(arrays: dict[str, Array]) -> Array | None:
    for wanted in CLASS_NAME_KEYS:
        for key, array in arrays.items():
            # An array called "classes" may hold each image's class instead.
            if _letters(key) == wanted and (wanted != "classes" or _are_names(array)):
                return array
    return None


def _are_names(array: Array) -> bool:
    return array.dtype.kind in "US" and len(np.unique(array)) == array.size


def _channels_last(X: Array, key: str, bands: Bands | None) -> Array:
    if X.size == 0 or X.ndim not in (3, 4) or X.dtype.kind not in "buif":
        raise DataError(
            f"{key} must be numbers, N x height x width or N x height x width x 3 for colour, but "
            f"it is {X.dtype} of shape {X.shape}. Reshape flattened images before saving them."
        )
    if X.ndim == 3:
        X = X[..., None]
    elif X.shape[3] not in (1, 3) and X.shape[1] < max(X.shape[3], 4):
        X = X.transpose(0, 2, 3, 1)
    return chosen_bands(X, bands, key)


def _as_pixels(images: list[Array], bands: Bands | None) -> tuple[Array, Preparation]:
    survey = Survey()
    for X in images:
        for block in row_blocks(X):
            survey.add(block)
    preparation = survey.scaled(Preparation(bands))
    pixels = [X if X.dtype == np.uint8 else by_blocks(preparation.pixels, X) for X in images]
    return np.concatenate(pixels), preparation


def _numbered(y: Array, class_names: Array | None) -> tuple[Array, list[str]]:
    if y.dtype.kind in "bf":
        if not (np.isfinite(y) & (y == np.rint(y))).all():
            raise DataError("Labels must be whole numbers or names. Remove fractions and NaN.")
        y = y.astype(np.int64)
    if class_names is None or y.dtype.kind in "US":
        class_names, y = np.unique(y, return_inverse=True)
    elif y.min() < 0 or y.max() >= class_names.size:
        raise DataError(
            f"class_names has {class_names.size} names, so labels must run from 0 to "
            f"{class_names.size - 1}, but they run from {y.min()} to {y.max()}. Renumber them."
        )
    return y.astype(np.int64), class_names.ravel().astype(str).tolist()
