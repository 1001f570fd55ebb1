"""Join the pages into one document for paper: contents first, solutions at the back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urldefrag, urljoin, urlsplit

from bs4 import BeautifulSoup, Tag

from course_tools.site.page_text import TEMPLATES
from course_tools.site.print_text import ANSWERS


@dataclass(frozen=True)
class WrittenPage:
    """What Sphinx has made of a page, without the theme around it."""

    name: str
    title: str  # with the chapter's number
    sections: list[tuple[str, str]]  # title and id
    body: str


@dataclass(frozen=True)
class PrintedChapter:
    title: str
    anchor: str
    sections: list[tuple[str, str]]  # title and anchor
    body: Tag
    answers: Tag | None


def printable_book(folder: Path, title: str, pages: Sequence[WrittenPage]) -> str:
    """HTML whose contents have an empty `.page-number` for each entry. `folder` has the files."""
    names = {page.name for page in pages}
    chapters = [_chapter(folder, page, names) for page in pages]
    static = (folder / "_static").as_uri()
    return TEMPLATES.get_template("print.html").render(
        title=title, chapters=chapters, static=static
    )


def _chapter(folder: Path, page: WrittenPage, names: set[str]) -> PrintedChapter:
    """The page with ids and addresses that hold in the whole book."""
    body = BeautifulSoup(page.body, "html.parser")
    for script in body.select("script"):
        script.extract()
    for paragraph in body.select(":is(h3, h4) > p"):
        paragraph.unwrap()
    for element in body.select("[id]"):
        element["id"] = _anchor(page.name, str(element["id"]))
    for picture in body.select("img"):
        picture["src"] = urljoin((folder / page.name).as_uri(), str(picture["src"]))
    for link in body.select("a[href]"):
        _point_inwards(link, page.name, names)
    answers = body.select_one(f".{ANSWERS}")
    sections = [(title, _anchor(page.name, id)) for title, id in page.sections]
    return PrintedChapter(
        page.title, _anchor(page.name, ""), sections, body, answers and answers.extract()
    )


def _anchor(name: str, fragment: str) -> str:
    return f"{name.replace('/', '-')}--{fragment}"


def _point_inwards(link: Tag, name: str, names: set[str]) -> None:
    if urlsplit(str(link["href"])).scheme:
        return
    path, fragment = urldefrag(urljoin(f"/{name}.html", str(link["href"])))
    target = path.removeprefix("/").removesuffix(".html")
    if target in names:
        link["href"] = "#" + _anchor(target, fragment)
    else:
        link.unwrap()  # it would lead to a file on the computer that printed the book
