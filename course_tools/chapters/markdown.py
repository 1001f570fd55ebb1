"""Find the headings and links in Markdown, and where in the text they are."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, link
from markdown_it.token import Token
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

# MyST's directives are fences such as ```{note}. All but these have Markdown inside.
VERBATIM_DIRECTIVES = ("{code", "{sourcecode}", "{math}", "{raw}", "{eval-rst}")


@dataclass(frozen=True)
class Link:
    address: str  # percent-encoded
    title: str
    start: int  # where `[` is
    text_end: int  # where its `]` is
    last: int  # where its last bracket is


@dataclass(frozen=True)
class Prose:
    source: str
    links: tuple[Link, ...] = ()

    def relinked(self, new_address: Callable[[str], str | None]) -> str:
        """The source with new addresses. A link whose new address is None becomes plain text."""
        source = self.source
        for each in reversed(self.links):
            address = new_address(each.address)
            if address == each.address:
                continue
            text = source[each.start + 1 : each.text_end]
            if address is not None:
                title = each.title and f' "{_escaped(each.title)}"'
                text = f"[{text}]({_escaped(address)}{title})"
            source = source[: each.start] + text + source[each.last + 1 :]
        return source


@dataclass(frozen=True)
class Heading:
    level: int
    title: str  # as it reads, without markup
    prose: Prose  # as it is written, without its `#` signs


def parse_prose(source: str) -> Prose:
    return _parse(source)[0]


def split_at_headings(source: str) -> list[Heading | Prose]:
    """The headings that open a section, and the prose between them."""
    whole, tokens, references = _parse(source)
    source, starts = whole.source, _line_starts(whole.source)

    def between(start: int, end: int) -> Prose:
        inside = (each for each in whole.links if start <= each.start < end)
        return Prose(source[start:end], tuple(_moved(each, -start) for each in inside))

    parts: list[Heading | Prose] = []
    position = 0
    for token, inline in zip(tokens, tokens[1:], strict=False):
        if token.type == "heading_open" and token.level == 0 and token.map:
            parts.append(between(position, starts[token.map[0]]))
            position = starts[token.map[1]]
            text = " ".join(inline.content.splitlines())
            prose = Prose(text, tuple(_inline_links(text, references)))
            parts.append(Heading(int(token.tag[1:]), _plain_text(text, references), prose))
    parts.append(between(position, len(source)))
    return [part for part in parts if isinstance(part, Heading) or part.source.strip()]


def _link_with_position(state: StateInline, silent: bool) -> bool:
    """markdown-it's rule for links, which by itself does not record where they are."""
    start, count = state.pos, len(state.tokens)
    if not link(state, silent):
        return False
    if not silent:
        opening = next(token for token in state.tokens[count:] if token.type == "link_open")
        text_end = state.md.helpers.parseLinkLabel(state, start, True)
        opening.meta["position"] = (start, text_end, state.pos - 1)
    return True


_PARSER = MarkdownIt("commonmark").enable("table")
for _plugin in (colon_fence_plugin, dollarmath_plugin, footnote_plugin, front_matter_plugin):
    _PARSER.use(_plugin)
_PARSER.inline.ruler.at("link", _link_with_position)
# Most paragraphs hold no link, so their insides are parsed only on demand.
_PARSER.disable(["inline", "footnote_inline", "footnote_tail"])

References = dict[str, object]  # markdown-it's record of definitions such as `[name]: address`


@cache  # the page and its download have the same cells
def _parse(source: str) -> tuple[Prose, list[Token], References]:
    source = re.sub(r"\r\n?", "\n", source)
    references: References = {}
    tokens = _PARSER.parse(source, references)
    return Prose(source, tuple(_links(source, tokens, references))), tokens, references


def _parse_inline(text: str, references: References) -> list[Token]:
    return _PARSER.inline.parse(text, _PARSER, references, [])


def _plain_text(text: str, references: References) -> str:
    shown = ("text", "text_special", "code_inline", "math_inline")
    return "".join(each.content for each in _parse_inline(text, references) if each.type in shown)


def _inline_links(text: str, references: References) -> Iterator[Link]:
    for token in _parse_inline(text, references):
        if "position" in token.meta:
            address, title = token.attrs["href"], token.attrs.get("title", "")
            yield Link(str(address), str(title), *token.meta["position"])


def _links(source: str, tokens: list[Token], references: References) -> Iterator[Link]:
    starts, position = _line_starts(source), 0
    for token in tokens:
        if "[" not in token.content or not token.map:
            continue
        if token.type == "inline":
            found, line = list(_inline_links(token.content, references)), token.map[0]
        elif _is_directive_with_markdown(token):
            found, line = list(parse_prose(token.content).links), token.map[0] + 1
        else:
            continue
        position = max(position, starts[line])  # a table has several cells on one line
        places = _bracket_places(token.content, source, position)
        position = max(places.values()) + 1
        for each in found:
            start, text_end, last = places[each.start], places[each.text_end], places[each.last]
            yield replace(each, start=start, text_end=text_end, last=last)


def _is_directive_with_markdown(token: Token) -> bool:
    name = token.info.strip()
    is_directive = token.type == "colon_fence" or (token.type == "fence" and name.startswith("{"))
    return is_directive and not name.startswith(VERBATIM_DIRECTIVES)


def _bracket_places(content: str, source: str, position: int) -> dict[int, int]:
    """For each bracket in a block's content, its place in the source, from `position` onwards.

    The content lacks the indents and `>` signs of the source, but has the same brackets.
    """
    line_end = source.find("\n", position) % (len(source) + 1)
    position = max(position, source.find(content.partition("\n")[0], position, line_end))
    places = {}
    for bracket in re.finditer(r"[][()]", content):
        places[bracket.start()] = source.index(bracket[0], position)
        position = places[bracket.start()] + 1
    return places


def _escaped(text: str) -> str:
    return re.sub(r'[()"\\]', r"\\\g<0>", text)


def _line_starts(source: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in source.split("\n"))]


def _moved(each: Link, by: int) -> Link:
    return replace(each, start=each.start + by, text_end=each.text_end + by, last=each.last + by)
