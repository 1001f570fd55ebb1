"""What the grader and the warm parent agree on: limits, signals and causes of errors."""

from enum import Enum, StrEnum

MEMORY_BYTES = 2 * 2**30
DISK_BYTES = 64 * 2**20
OPEN_FILES = 64
MAX_OUTPUT = 10_000  # characters a cell
MAX_FIGURES = 12  # a cell


class Signal(bytes, Enum):
    READY = b"r"
    FORK = b"f"
    FORK_WITH_PYPLOT = b"p"
    STOP = b"s"
    CLEAN = b"c"
    DIRTY = b"d"


class Cause(StrEnum):
    """Why some of a student's code did not run to its end."""

    SYNTAX = "syntax"
    NEWER_SYNTAX = "newer-syntax"
    RAISED = "raised"
    NO_NAME = "no-name"
    NO_MODULE = "no-module"
    VERSION = "version"  # another Python or NumPy may have what it asked for
    UNAVAILABLE = "unavailable"  # a file, a process or the network
    IGNORED = "ignored"  # a magic or a shell command
    SLOW = "slow"
    DIED = "died"
    NOT_RUN = "not-run"  # the whole cell, after too many had hung or died
