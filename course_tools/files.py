"""Files carried as data, so that a worker on another machine needs no course folder."""

from pathlib import Path

from course_tools.layout import files_under

Files = tuple[tuple[str, bytes], ...]  # relative path, content


def read_files(folder: Path, pattern: str = "**/*") -> Files:
    """The folder's files, without its notebooks."""
    paths = (path for path in files_under(folder, pattern) if path.suffix != ".ipynb")
    return tuple((path.relative_to(folder).as_posix(), path.read_bytes()) for path in paths)


def write_files(files: Files, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
