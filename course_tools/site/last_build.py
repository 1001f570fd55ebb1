"""Decide how much of the last build may stay.

Sphinx never removes a file, and does not know which pages show something of another. So the site is
emptied unless pages alone were edited, and all are written if an edit shows outside its own page.
"""

import hashlib
import json
import shutil
import sysconfig
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.environment import BuildEnvironment
from sphinx.search import js_index

import course_lib
import course_tools
from course_tools.layout import Course
from course_tools.site.contents import Page

SEARCH_INDEX = "searchindex.js"


class LastBuild:
    def __init__(self, course: Course, pages: Sequence[Page], site: Path) -> None:
        """Empty `site`, unless it is as a successful build left it and only pages have changed."""
        self.site = site
        self.path = course.site.parent / f".last-{site.name}.json"
        self.record: dict[str, Any] = {"inputs": _inputs_besides_pages(course, pages)}
        self.last = json.loads(self.path.read_text()) if self.path.exists() else {}
        self.path.unlink(missing_ok=True)  # so that a failed build is followed by a whole one
        expected = {"inputs": self.record["inputs"], "site": _stamp(_files(site))}
        if not expected.items() <= self.last.items():
            self.last = {}
            empty(site)
        # Pages name these files differently if they are there already. Sphinx copies them anew.
        empty(site / "_static", within=site)
        self.index_entries: dict[str, Any] | None = None

    def pages_to_write(self, env: BuildEnvironment) -> set[str]:
        self.record |= {"shared": _shared_between_pages(env), "read": dict(env.all_docs)}
        if self.record["shared"] == self.last.get("shared"):
            # Sphinx would keep these only for the pages that it writes now.
            self.index_entries = self._search_index()["indexentries"]
            edited = {name for name, _ in env.all_docs.items() - self.last["read"].items()}
            return edited | {env.config.root_doc}  # with no page to write, it would copy no files
        if self.last:
            for folder in ("_images", "_downloads"):
                empty(self.site / folder, within=self.site)
        return env.found_docs

    def mend_search_index(self) -> None:
        """Sphinx keeps a word that is no longer on any page, so it would stay published."""
        if not self.last:
            return
        index = self._search_index()
        for kind in ("terms", "titleterms"):
            index[kind] = {word: pages for word, pages in index[kind].items() if pages != []}
        if self.index_entries is not None:
            index["indexentries"] = self.index_entries
        (self.site / SEARCH_INDEX).write_text(js_index.dumps(index), "utf-8")

    def remember(self) -> None:
        """Call when the site is complete and without warnings."""
        partial = self.path.with_suffix(".partial")
        partial.write_text(json.dumps(self.record | {"site": _stamp(_files(self.site))}))
        partial.replace(self.path)

    def _search_index(self) -> dict[str, Any]:
        return js_index.loads((self.site / SEARCH_INDEX).read_text("utf-8"))


def empty(folder: Path, within: Path | None = None) -> None:
    """Delete what an earlier build wrote to `folder`, which is the site or is `within` it."""
    if (within or folder).parent.name != "_build":  # elsewhere it may hold things that are not ours
        return
    for path in folder.glob("[!.]*"):  # .git, .nojekyll and CNAME are for the host
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name != "CNAME":
            path.unlink()


def _inputs_besides_pages(course: Course, pages: Sequence[Page]) -> str:
    """Changes with the course's other files, with this package, and when any other is installed."""
    skipped = {course.site.parent, course.assignments, *(page.path for page in pages)}
    packages = [Path(str(package.__file__)).parent for package in (course_lib, course_tools)]
    folders = {course.root, *packages}
    files = {file for folder in folders for file in _files(folder, skipped)}
    return _stamp([*files, Path(sysconfig.get_path("purelib"))])


def _files(folder: Path, skipped: Container[Path] = ()) -> Iterator[Path]:
    """Unlike `files_under`, this does not even enter hidden or skipped folders."""
    for path in folder.glob("[!.]*"):
        if path.name != "__pycache__" and path not in skipped:
            yield from _files(path, skipped) if path.is_dir() and not path.is_symlink() else [path]


def _stamp(paths: Iterable[Path]) -> str:
    """A digest of the files' names, sizes and times."""
    states = ((str(path), path.lstat()) for path in paths)
    return _digest(sorted((path, state.st_size, state.st_mtime_ns) for path, state in states))


def _shared_between_pages(env: BuildEnvironment) -> str:
    """A digest of the headings, link targets, glossary, API entries, pictures and downloads."""
    headings = {
        name: [(link["anchorname"], link.astext()) for link in contents.findall(nodes.reference)]
        for name, contents in env.tocs.items()
    }
    shared = [headings, env.toctree_includes, env.domaindata, env.images, env.dlfiles]
    return _digest(list(map(_in_order, shared)))


def _in_order(value: Any) -> Any:
    """The value without the order of its dicts and sets, which changes as pages are read again."""
    if isinstance(value, dict):
        return sorted((repr(key), repr(_in_order(item))) for key, item in value.items())
    if isinstance(value, set):
        return sorted(map(repr, value))
    return list(map(_in_order, value)) if isinstance(value, list | tuple) else value


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()
