"""Keep decoded images on disk until the files they came from change."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from course_lib.datasets.assembly import Loaded
from course_lib.datasets.dataset import Dataset
from course_lib.datasets.preparation import Preparation
from course_lib.datasets.sources import DAMAGE, unreadable, walk

ARRAYS = ("X_train", "y_train", "X_test", "y_test")


def cache_folder() -> Path:
    """Where downloads and decoded images are kept: COURSE_CACHE, or the user's cache folder."""
    import pooch  # slow to import, and the embedded sample does not need it

    return Path(os.environ.get("COURSE_CACHE") or pooch.os_cache("pixels-to-gradients"))


def unwritable(error: OSError) -> str:
    """What to say when the disk is full or the cache folder is read-only."""
    return (
        f"Cannot write in {cache_folder()} ({error.strerror or error}). Free some space there, or "
        "set the environment variable COURSE_CACHE to a folder that you may write in."
    )


def fingerprint(path: Path) -> str:
    """A string that changes when a file at or below `path` is added, removed, moved or edited."""
    digest = hashlib.sha256()
    try:
        files = walk(path) if path.is_dir() else []
        statuses = [(name, entry.stat()) for name, entry in files] or [((), path.stat())]
        for name, status in statuses:
            digest.update(
                ascii((name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode()
            )
    except OSError as error:
        raise unreadable(path, error) from error
    return digest.hexdigest()


def cached(path: Path, options: object, decode: Callable[[], Loaded]) -> Loaded:
    """`decode()`, or its stored result if neither the files nor the code here have changed."""
    key = hashlib.sha256(ascii((path.resolve(), options)).encode()).hexdigest()[:32]
    entry = cache_folder() / "decoded" / f"{key}.npz"
    stamp = fingerprint(path) + _code_version()
    with suppress(*DAMAGE, KeyError, ValueError), np.load(entry) as stored:
        if stored["stamp"] == stamp:
            choices = json.loads(stored["preparation"].item())  # JSON has lists for tuples
            choices = {key: tuple(v) if isinstance(v, list) else v for key, v in choices.items()}
            data = Dataset(
                **{array: stored[array] for array in ARRAYS},
                class_names=stored["class_names"].tolist(),
                name=stored["name"].item(),
                preparation=Preparation(**choices),
            )
            return data, stored["notes"].tolist()
    data, notes = decode()
    try:
        _store(entry, stamp, data, notes)
    except OSError as error:
        notes = [*notes, f"The data is loaded, but not kept for next time. {unwritable(error)}"]
    return data, notes


def _code_version() -> str:
    modules = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(module.read_bytes() for module in modules)).hexdigest()


def _store(entry: Path, stamp: str, data: Dataset, notes: list[str]) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=entry.parent) as folder:
        draft = Path(folder) / entry.name
        fields: dict[str, Any] = vars(data) | {"preparation": json.dumps(vars(data.preparation))}
        np.savez(draft, stamp=stamp, notes=notes, **fields)
        draft.replace(entry)  # in one step, so that nobody reads half a file
