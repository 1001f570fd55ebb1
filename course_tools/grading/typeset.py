"""Turns anyone's Markdown and TeX into HTML that runs nothing and asks for nothing.

What cannot be typeset is shown as it was typed, so that the reader misses nothing.
"""

import html
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from course_tools.grading.pictures import data_uri, decoded

MAX_MARKDOWN = 20_000  # characters, pictures apart
MAX_TEX = 2_000  # characters of one formula
MAX_PICTURES = 30
EMBEDDED_PICTURE = re.compile(r"data:image/[\w.+-]{1,20};base64,([\w+/=]+)")

_TEXT_TAGS = (
    "a b blockquote br center code del div em font h1 h2 h3 h4 h5 h6 hr i img li ol p pre s span "
    "strong sub sup table tbody td th thead tr u ul"
)
_MATH_TAGS = (
    "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow "
    "mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"
)
_PAIRS = ("mfrac", "mroot", "msub", "msup")
_MATH_ATTRIBUTES = (
    "accent columnalign display displaystyle fence form largeop linethickness mathvariant "
    "movablelimits notation scriptlevel stretchy width"
)
# In `a <b and c> d` or `<script>`, the sanitizer would drop what the writer meant to be read.
_NOT_A_TAG = re.compile(
    rf"<(?!/?(?:{_TEXT_TAGS.replace(' ', '|')})(?:\s++[\w-]++\s*+=[^<>]*+|\s*+/?)>)", re.IGNORECASE
)
_MACRO = re.compile(r"\\(?:def|newcommand|newenvironment|DeclareMathOperator)")  # can blow up
_BRACKETED = re.compile(r"\\{1,2}\((.+?)\\{1,2}\)|\\{1,2}\[(.+?)\\{1,2}\]", re.DOTALL)
_IMAGE = re.compile(r"<img\b[^<>]*>")
_SOURCE = re.compile(r' src="([^"]*)"')


def typeset(markdown: str, attachments: Mapping[str, bytes] | None = None) -> str:
    """`attachments` are the pictures that the text may name, as a notebook's cell holds them."""
    pictures = dict(attachments or {})

    def detach(found: re.Match[str]) -> str:
        name = f"pasted-picture-{len(pictures) + 1}"
        pictures[name] = decoded(found[1])
        return name

    markdown = EMBEDDED_PICTURE.sub(detach, markdown.encode(errors="replace").decode())
    lines = markdown.splitlines()
    table_cells = len(lines) * max((line.count("|") for line in lines), default=0)  # at most
    if max(len(markdown), table_cells) <= MAX_MARKDOWN:
        rendered = _parser().render(markdown)
        if len(rendered) <= 50 * MAX_MARKDOWN:  # a long link can be referred to many times
            return _with_pictures(_cleaner().clean(rendered), pictures)
    return as_typed(markdown) + figures(pictures.values())


def as_typed(text: str) -> str:
    return f'<pre style="white-space: pre-wrap; word-break: normal">{html.escape(text)}</pre>'


def figures(pictures: Iterable[bytes]) -> str:
    named = {str(number): content for number, content in enumerate(pictures, 1)}
    return _with_pictures("".join(f'<p><img src="{name}"></p>' for name in named), named)


def _with_pictures(clean: str, pictures: Mapping[str, bytes]) -> str:
    """Write each <img> afresh: with its picture embedded, or as words that say what is missing."""
    shown: set[str] = set()

    def embed(tag: re.Match[str]) -> str:
        source = _SOURCE.search(tag[0])
        name = unquote(html.unescape(source[1])).removeprefix("attachment:") if source else ""
        if name in shown:
            return "<em>[the same picture again]</em>"
        if name not in pictures:
            problem = "is not in the notebook"
        elif len(shown) >= MAX_PICTURES or not (uri := data_uri(pictures[name])):
            problem = "cannot be shown here"
        else:
            shown.add(name)
            return f'<img src="{uri}" alt="A picture in the answer" style="max-width: 100%">'
        return f"<em>[the picture {html.escape(name[:200])} {problem}]</em>"

    return _IMAGE.sub(embed, clean)


def _mathml(tex: str, is_block: bool) -> str:
    is_whole = tex.count("{") - tex.count(r"\{") == tex.count("}") - tex.count(r"\}")
    if is_whole and len(tex) <= MAX_TEX and not _MACRO.search(tex):
        with suppress(Exception):  # bad TeX raises errors of many kinds, with no common base
            formula = convert_to_element(tex, display="block" if is_block else "inline")
            for element in formula.iter():  # it writes symbols as character references
                element.text = html.unescape(element.text or "")
            if all(len(each) == 2 for each in formula.iter() if each.tag in _PAIRS):
                return tostring(formula, encoding="unicode", short_empty_elements=False)
    dollars = "$$" if is_block else "$"
    return f"<code>{dollars}{html.escape(tex)}{dollars}</code>"


def _bracketed_math(state: Any, silent: bool) -> bool:
    r"""A rule for `\(x\)` and `\[x\]`, whose backslashes Jupyter's users may double."""
    found = _BRACKETED.match(state.src, state.pos, min(state.posMax, state.pos + MAX_TEX))
    if found:
        if not silent:
            token = state.push("math_inline" if found[1] else "math_inline_double", "math", 0)
            token.content = found[1] or found[2]
        state.pos = found.end()
    return bool(found)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    dollarmath_plugin(
        parser,
        allow_labels=False,
        allow_digits=False,  # "$5 or $6" is not a formula
        double_inline=True,
        renderer=lambda tex, options: _mathml(tex, options["display_mode"]),
    )
    amsmath_plugin(parser, renderer=lambda tex: _mathml(tex, is_block=True))
    parser.inline.ruler.before("escape", "bracketed_math", _bracketed_math)
    for rule in ("html_inline", "html_block"):
        parser.add_render_rule(
            rule, lambda _, tokens, at, *rest: _NOT_A_TAG.sub("&lt;", tokens[at].content)
        )
    return parser


@cache
def _cleaner() -> nh3.Cleaner:
    attributes = {tag: set(_MATH_ATTRIBUTES.split()) for tag in _MATH_TAGS.split()}
    return nh3.Cleaner(
        tags={*_TEXT_TAGS.split(), *_MATH_TAGS.split()},
        attributes=attributes | {"a": {"href"}, "img": {"src"}, "ol": {"start"}, "*": set()},
        attribute_filter=lambda tag, name, value: (
            None if name == "href" and not value.startswith(("http://", "https://")) else value
        ),
        url_schemes={"http", "https", "attachment"},
    )
