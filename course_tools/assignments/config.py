"""nbgrader's settings for a course, from the files that nbgrader itself reads."""

import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config
from traitlets.config.loader import JSONFileConfigLoader, PyFileConfigLoader

from course_tools.errors import CourseError

_LOADERS = {".py": PyFileConfigLoader, ".json": JSONFileConfigLoader}


def nbgrader_config(folder: Path) -> Config:
    """The settings in Jupyter's folders, overruled by those in `folder`, the course directory.

    A file that fails is a `CourseError`. nbgrader would carry on with its defaults, and so hand out
    whatever lies between a course's own delimiters.
    """
    folder = folder.resolve()
    places = [Path(place).absolute() for place in reversed(jupyter_config_path())]
    stems = [place / name for name in ("jupyter_config", "nbgrader_config") for place in places]
    config = Config()
    for stem in [*stems, folder / "nbgrader_config"]:
        for path in filter(Path.is_file, map(stem.with_suffix, _LOADERS)):
            try:
                with working_in(folder):
                    config.merge(_LOADERS[path.suffix](path.name, str(path.parent)).load_config())
            except (Exception, SystemExit) as error:
                raise CourseError(
                    f"{path} could not be loaded: {type(error).__name__}: {error}. "
                    "Mend it, and try again."
                ) from error
    return config


@contextmanager
def working_in(folder: Path) -> Iterator[None]:
    """Settings name files and modules as seen from the course directory, where nbgrader runs."""
    entry = str(folder.resolve())
    sys.path.insert(0, entry)
    try:
        with chdir(folder):
            yield
    finally:
        sys.path.remove(entry)
