"""Reading a chapter out of Markdown and outputs."""

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from course_lib._support.site_outputs import BUILDING_SITE
from course_lib.figures import Question, display, figure, questions, right, wrong
from course_tools.chapters import model
from course_tools.chapters.markdown import parse_prose
from course_tools.chapters.parsing import opens_a_solution, parse_markdown, parse_notebook


def outline(parent):
    return [(type(s).__name__, s.heading.title, outline(s)) for s in parent.subsections]


def test_sections_nest_and_only_real_headings_count():
    cells = [
        "Title\n=====\n\n```python\n# a comment\n```\n\n> ## Quoted\n\n$$\n# x\n$$",
        "## The *first* `part` ##\nText\n### Exercise 1: Add $k$\nDo it.\n#### Hint",
        "#### Solution",
        "Thus.\n##### Another way\n## Exercises",
    ]
    removed = new_markdown_cell("## Draft", metadata={"tags": ["remove-cell"]})
    chapter = parse_notebook(new_notebook(cells=[*map(new_markdown_cell, cells), removed]))
    solution = ("Solution", "Solution", [("Section", "Another way", [])])
    exercise = ("Exercise", "Exercise 1: Add k", [("Section", "Hint", []), solution])
    parts = [("Section", "The first part", [exercise]), ("Section", "Exercises", [])]
    assert outline(chapter) == [("Section", "Title", parts)]
    assert [block.source for block in chapter.sections[4].blocks] == ["Thus.\n"]
    assert list(map(opens_a_solution, cells)) == [False, False, True, False]


def test_figures_and_questions_come_from_the_outputs_in_order(monkeypatch):
    outputs = [new_output("stream", text="before")]

    def show(bundle, **_):
        outputs.append(new_output("display_data", bundle))

    monkeypatch.setenv(BUILDING_SITE, "1")
    monkeypatch.setattr(display, "display", show)
    monkeypatch.setattr(questions, "display", show)
    display.explore(
        lambda a=2, b="y": figure(height=1)[0], a=[1, 2], b=["x", "y", "z"], caption="C"
    )
    outputs[1].data[display.FIGURE_TYPE]["frames"] = ["1x", "1y", "1z", "2x", "2y", "2z"]
    outputs.append(new_output("stream", text="after"))
    questions.self_check(Question("Why?", wrong("a", "no"), right("b", "yes")))

    chapter = parse_notebook(new_notebook(cells=[new_code_cell("...", outputs=outputs)]))
    code, picture, printout, question = chapter.blocks
    assert [each.text for each in code.cell.outputs + printout.outputs] == ["before", "after"]
    assert (picture.number, picture.caption.source, picture.first_frame) == (1, "C", "2y")
    assert isinstance(question, model.Question) and chapter.figures == [picture]
    assert [(c.text.source, c.is_right) for c in question.choices] == [("a", False), ("b", True)]


def test_a_link_finds_the_heading_that_it_spells_exactly():
    chapter = parse_markdown("# C\n## C++\n## Naïve Bayes")
    found = [chapter.section_at(name) for name in ("C", "C++", "Na%C3%AFve-Bayes", "naive-bayes")]
    assert found == [chapter.sections[index] for index in (0, 1, 2, 2)]
    assert chapter.section_at("Bayes") is None


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('[a](old "A \\"b\\"")', '[a](new "A \\"b\\"")'),
        ("$[a](old)$ ![a](old)", "$[a](old)$ ![a](old)"),
        ("```{note}\n[a](old)\n```", "```{note}\n[a](new)\n```"),
        ("```{code-block}\n[a](old)\n```", "```{code-block}\n[a](old)\n```"),
        ("[^1]: [a](old)", "[^1]: [a](new)"),
        ("[a](gone) and [b [c]](gone)", "a and b [c]"),
    ],
)
def test_only_links_are_rewritten(source, expected):
    assert parse_prose(source).relinked({"old": "new", "gone": None}.get) == expected


INLINE = [
    "[a](old)",
    "[a\nb](old)",
    "[a][r]",
    "[r]",
    "`[a](old)`",
    "[x]",
    "(",
    ")",
    "[",
    "\\[",
    "w",
]
BLOCKS = ["{}", "> {}", "1) {}", "- > {}", "## {}", "|h|h|\n|-|-|\n|{0}|{0}|", "```\n{}\n```"]
blocks = st.builds(
    str.format, st.sampled_from(BLOCKS), st.lists(st.sampled_from(INLINE), max_size=5).map(" ".join)
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(blocks, max_size=4))
def test_rewriting_the_source_equals_rewriting_the_rendered_links(parts):
    def rendered(text):
        return BeautifulSoup(MarkdownIt().enable("table").render(text), "html.parser")

    source = "\n\n".join([*parts, "[r]: old"])
    expected = rendered(source)
    for link in expected.select("a"):
        link["href"] = "new"
    assert rendered(parse_prose(source).relinked(lambda _: "new")) == expected
