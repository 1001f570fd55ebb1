"""The binary files in which CIFAR-10 and the MNIST family (IDX) are published."""

import gzip
import io
import math
import re

import numpy as np

from course_lib._support.validation import Array
from course_lib.datasets import errors
from course_lib.datasets.assembly import Loaded, assemble
from course_lib.datasets.embedded import FASHION_CLASSES
from course_lib.datasets.errors import DataError, check_image_bytes, check_limit, listing
from course_lib.datasets.sources import DAMAGE, File, Name

CIFAR_FILE = re.compile(r"(data_batch_\d+|test_batch)\.bin|batches\.meta\.txt", re.I)
IDX_FILE = re.compile(r"(.*?)[-_.]?(images[-.]idx3|labels[-.]idx1)-ubyte(\.gz)?", re.I)
CIFAR_CLASSES = "airplane automobile bird cat deer dog frog horse ship truck"
CIFAR_RECORD = 1 + 3 * 32 * 32
FASHION_FIRST_LABELS = [9, 0, 0, 3, 0, 2, 7, 2, 5, 5]  # IDX files name no classes


class Records:
    """Collects the CIFAR-10 or IDX files of one data set."""

    def __init__(self) -> None:
        self.files: dict[Name, bytes] = {}

    @staticmethod
    def wants(file: File) -> bool:
        return bool(CIFAR_FILE.fullmatch(file.name[-1]) or IDX_FILE.fullmatch(file.name[-1]))

    def add(self, file: File) -> None:
        contents = file.read()
        if file.name[-1].lower().endswith(".gz"):
            contents = _gunzip(file.name[-1], contents)
        self.files[file.name] = contents
        check_image_bytes(sum(map(len, self.files.values())))

    def dataset(self, name: str) -> Loaded:
        files: dict[str, bytes] = {}
        for path, contents in sorted(self.files.items()):
            if files.setdefault(path[-1].lower().removesuffix(".gz"), contents) != contents:
                raise DataError(
                    f"{name} holds two different files called {path[-1]}. "
                    "Give the folder of one data set."
                )
        if any(IDX_FILE.fullmatch(file) for file in files):
            return _idx_dataset(files, name)
        return _cifar_dataset(files, name)


def _cifar_dataset(files: dict[str, bytes], name: str) -> Loaded:
    class_names = files.pop("batches.meta.txt", b"").decode().split() or CIFAR_CLASSES.split()
    if not files:
        raise DataError(f"{name} has batches.meta.txt but no data_batch_1.bin. Unpack it again.")
    for file, contents in files.items():
        whole = contents and len(contents) % CIFAR_RECORD == 0
        if not whole or max(contents[::CIFAR_RECORD]) >= len(class_names):
            raise DataError(
                f"{file} is not a CIFAR-10 binary file, in which each record of {CIFAR_RECORD:,} "
                "bytes starts with a label. It may be cut short: copy or download it again."
            )
    records = np.frombuffer(b"".join(files.values()), np.uint8).reshape(-1, CIFAR_RECORD)
    X = records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)  # stored channel by channel
    counts = [len(contents) // CIFAR_RECORD for contents in files.values()]
    is_test = np.repeat([file.startswith("test") for file in files], counts)
    return assemble(np.ascontiguousarray(X), records[:, 0], class_names, is_test, name)


def _idx_dataset(files: dict[str, bytes], name: str) -> Loaded:
    parts: dict[str, dict[int, Array]] = {}  # "train" or "t10k" -> dimensions -> array
    for file, contents in files.items():
        if match := IDX_FILE.fullmatch(file):
            dimensions = int(match[2][-1])
            parts.setdefault(match[1], {})[dimensions] = _idx_array(file, contents, dimensions)
    testing = ["t10k" in prefix or "test" in prefix for prefix in parts]
    paired = all(len(part) == 2 and len(part[1]) == len(part[3]) for part in parts.values())
    if (
        not paired
        or len(set(testing)) < len(testing)
        or len({part[3].shape[1:] for part in parts.values()}) > 1
    ):
        raise DataError(
            "Give a folder with the IDX files of one data set: images and as many labels for "
            f"training and, if there are any, for testing. Found:{listing(list(files))}"
        )
    X, y = (np.concatenate([part[axes] for part in parts.values()]) for axes in (3, 1))
    is_test = np.repeat(testing, [len(part[1]) for part in parts.values()])
    if y[~is_test][:10].tolist() == FASHION_FIRST_LABELS and y.max() < len(FASHION_CLASSES):
        return assemble(X, y, list(FASHION_CLASSES), is_test, name)
    labels, y = np.unique(y, return_inverse=True)
    return assemble(X, y, [str(label) for label in labels], is_test, name)


def _idx_array(file: str, contents: bytes, dimensions: int) -> Array:
    start = 4 + 4 * dimensions
    shape = [int.from_bytes(contents[i : i + 4], "big") for i in range(4, start, 4)]
    of_bytes = contents[:4] == bytes([0, 0, 8, dimensions])
    if not of_bytes or not 0 < math.prod(shape) == len(contents) - start:
        raise DataError(f"{file} is not a whole IDX file of bytes. Copy or download it again.")
    return np.frombuffer(contents, np.uint8, offset=start).reshape(shape)


def _gunzip(file: str, packed: bytes) -> bytes:
    try:
        contents = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(errors.MAX_FILE_BYTES + 1)
    except DAMAGE as error:
        raise DataError(f"Cannot unpack {file} ({error}). Copy or download it again.") from error
    check_limit(len(contents), errors.MAX_FILE_BYTES, "bytes in a file", f"Check {file}.")
    return contents
