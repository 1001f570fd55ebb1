"""Anyone's Markdown is shown, and none of it can act."""

import io
import time

import numpy as np
import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from course_tools.grading.typeset import typeset
from tests.grading.engine.test_written import encoded, pictures_in

PIECES = [
    *"<>$`\"'[]()\n{}= ",
    *("<script>", "<img src=", "<a href=", " onerror=a ", "<svg>", "<math>", "<style>", "</div>"),
    *("javascript:a", "http://example.org/a", "![a](", "\\href{", "\\text{", "\\style{", "&lt;"),
    f"data:image/png;base64,{encoded()}",
    "data:text/html,a",
]


def soup(markdown):
    return BeautifulSoup(f"<body>{typeset(markdown)}</body>", "html.parser")


@pytest.mark.parametrize("tex", ["$k=1$", "$$k=1$$", r"\(k=1\)", r"\begin{align*}k&=1\end{align*}"])
def test_formulas_are_typeset(tex):
    assert soup(tex).math.get_text() == "k=1"


def test_markdown_and_plain_html_are_typeset():
    page = soup("**a** b<sub>c</sub>\n\n| d |\n|---|\n| $\\frac{\\lambda}{2}$ |")
    assert (page.strong.text, page.sub.text, page.td.mfrac.text) == ("a", "c", "λ2")


@pytest.mark.parametrize(
    "text",
    [
        "if a <b and c> d",
        "<script>alert(1)</script>",
        "<!-- a remark -->",
        "$5 or $6",
        r"$\frac{1$",
        r"$\frac{1}$",
        "$x^$",
        r"$\def\a{\a\a}\a$",
        "$" + "x+" * 2000 + "$",
    ],
)
def test_what_cannot_be_typeset_is_shown_as_typed(text):
    assert soup(text).get_text().strip() == text


def test_a_picture_that_is_elsewhere_is_named_and_not_fetched():
    page = soup("![a](http://example.org/a.png)")
    assert not page.img and "http://example.org/a.png" in page.text


def test_a_photograph_is_scaled_down_and_turned_upright():
    noise = np.random.default_rng(0).integers(256, size=(1000, 2000, 3), dtype=np.uint8)
    file, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6  # the camera was on its side
    Image.fromarray(noise).save(file, "JPEG", exif=exif)
    (shown,) = pictures_in(typeset("![](attachment:a.jpg)", {"a.jpg": file.getvalue()}))
    assert shown.size == (800, 1600)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_nothing_can_run_or_be_fetched(markdown):
    for tag in soup(markdown)(True):
        assert tag.name not in ("script", "style", "svg", "iframe")
        assert not any(name.startswith("on") for name in tag.attrs)
        assert tag.get("src", "data:image/").startswith("data:image/")
        assert tag.get("href", "http").startswith("http")


@pytest.mark.parametrize(
    "text",
    [
        "a " * 10**6,
        "[" * 20_000,
        "\\(" * 10_000,
        "$" + "{" * 900 + "}" * 900 + "$",
        "|a" * 3000 + "\n" + "|-" * 3000 + "\n" + "a\n" * 3000,
        "[a]: http://example.org/" + "a" * 9000 + "\n\n" + "[a]" * 3000,
    ],
    ids=lambda text: text[:8],
)
def test_huge_text_is_quick(text):
    start = time.process_time()
    assert len(typeset(text)) < 50 * len(text)
    assert time.process_time() - start < 3
