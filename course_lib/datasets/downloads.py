"""Well-known data sets, fetched once and checked against their published checksums."""

import errno
from dataclasses import dataclass
from pathlib import Path

from course_lib.datasets.cache import cache_folder, unwritable
from course_lib.datasets.errors import DataError, listing

DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.ENOTDIR, errno.EEXIST, errno.EFBIG)


@dataclass(frozen=True)
class Download:
    """Files under one web address, with the checksum of each."""

    title: str
    address: str
    checksums: dict[str, str]


DOWNLOADS = {
    "cifar10": Download(
        "CIFAR-10",
        "https://www.cs.toronto.edu/~kriz/",
        {
            "cifar-10-binary.tar.gz": (
                "sha256:c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd"
            )
        },
    ),
    "fashion-mnist": Download(
        "Fashion-MNIST",
        "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
        {
            "train-images-idx3-ubyte.gz": (
                "sha256:3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"
            ),
            "train-labels-idx1-ubyte.gz": (
                "sha256:a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"
            ),
            "t10k-images-idx3-ubyte.gz": (
                "sha256:346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073"
            ),
            "t10k-labels-idx1-ubyte.gz": (
                "sha256:67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"
            ),
        },
    ),
}


def fetch(name: str) -> Path:
    """The file, or folder of files, of a data set, downloading whatever is missing or damaged."""
    import pooch  # slow to import, and the embedded sample does not need it

    download, folder = DOWNLOADS[name], cache_folder() / name
    addresses = [download.address + file for file in download.checksums]
    for file, checksum in download.checksums.items():
        try:
            pooch.retrieve(download.address + file, checksum, file, folder, progressbar=True)
        except (OSError, ValueError) as error:  # pooch raises ValueError for a wrong checksum
            if isinstance(error, PermissionError) or (
                isinstance(error, OSError) and error.errno in DISK_ERRORS
            ):
                raise DataError(f"Could not keep {download.title}. {unwritable(error)}") from error
            # pooch does not say when it went online to replace a file that was put there by hand.
            damaged = f"The {file} there is damaged, or is another file. "
            raise DataError(
                f"Could not download {download.title}. Try again, or fetch{listing(addresses)}\n"
                f"some other way and put it in\n  {folder}\n"
                f"{damaged if (folder / file).exists() else ''}"
                f"If you have a copy already, give its path to load(). The cause was: {error}"
            ) from error
    return folder / file if len(addresses) == 1 else folder
