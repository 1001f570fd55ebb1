"""How loading refuses, and the limits past which it does."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

GB = 10**9
MAX_FILES = 1_000_000
MAX_DEPTH = 32  # folders within folders
MAX_FILE_BYTES = 1 * GB
MAX_ARCHIVE_BYTES = 50 * GB  # unpacked
MAX_IMAGE_BYTES = 4 * GB  # all the loaded images together
MAX_SIDE = 1024  # of a requested image size
NAMES_SHOWN = 20


class DataError(ValueError):
    """The data cannot be loaded. The message says why, and what to do."""


class MissingPackage(DataError):
    """The data needs a package that is not installed."""


def missing_package(packages: str, what: str) -> MissingPackage:
    """The error that says how to install the `packages` needed to read `what`."""
    return MissingPackage(
        f"Reading {what} needs a package that is not installed. Run `%pip install {packages}` "
        "in a notebook cell, or the same without % in a terminal, and then restart the kernel."
    )


@contextmanager
def naming_missing_packages() -> Iterator[None]:
    """Turn a failed import into the command that mends it."""
    try:
        yield
    except ModuleNotFoundError as error:
        module = str(error.name).partition(".")[0]
        raise missing_package("pillow" if module == "PIL" else module, "this data") from error


def check_limit(amount: int, limit: int, what: str, remedy: str) -> None:
    """Refuse an `amount` of `what` beyond `limit`."""
    if amount > limit:
        raise DataError(f"The limit is {limit:,} {what}, and this data has more. {remedy}")


def check_image_bytes(amount: int) -> None:
    """Refuse more pixels than a laptop can work with."""
    check_limit(amount, MAX_IMAGE_BYTES, "bytes of images", "Use fewer or smaller images.")


def listing(names: Sequence[object]) -> str:
    """The first few names, one to a line."""
    more = f"\n  and {len(names) - NAMES_SHOWN:,} more" if len(names) > NAMES_SHOWN else ""
    return "".join(f"\n  {name}" for name in names[:NAMES_SHOWN]) + more


def shown(names: Iterable[Sequence[str]]) -> list[str]:
    """Paths, given part by part, as a person would write them."""
    return sorted("/".join(name) for name in names)


def note(message: str, names: Sequence[object]) -> list[str]:
    """A warning that lists `names`, or none if there are none."""
    return [f"{message}:{listing(names)}"] if names else []
