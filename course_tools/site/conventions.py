"""Plain Markdown that reads well in JupyterLab, and what the site makes of it."""

import re

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.nodes import make_refnode


def style_page(app: Sphinx, doctree: nodes.document) -> None:
    for quote in list(doctree.findall(nodes.block_quote)):
        _make_callout(quote)
    for formula in list(doctree.findall(nodes.math)):
        _keep_punctuation_with(formula)


def _make_callout(quote: nodes.block_quote) -> None:
    """`> **Common mistake.** ...` becomes a box with that title."""
    paragraph = quote.next_node(nodes.paragraph)
    label = quote.next_node(nodes.strong)
    if not (paragraph and label and label.astext().endswith(".")):
        return
    if label.parent is not paragraph or not paragraph.astext().startswith(label.astext()):
        return
    paragraph.remove(label)
    title = label.astext().removesuffix(".")
    classes = ["callout", nodes.make_id(title)]
    quote.replace_self(
        nodes.admonition("", nodes.title(text=title), *quote.children, classes=classes)
    )


def _keep_punctuation_with(formula: nodes.math) -> None:
    """A browser would break the line between a formula and the comma after it."""
    after = formula.next_node(descend=False, siblings=True)
    if isinstance(after, nodes.Text) and (marks := re.match(r"[.,:;?!)]+", after)):
        # Not `replace`, which would take the first piece of text that reads the same.
        formula.parent[formula.parent.index(formula) + 1] = nodes.Text(after[marks.end() :])
        together = nodes.inline(
            "", "", formula.deepcopy(), nodes.Text(marks[0]), classes=["nowrap"]
        )
        formula.parent.replace(formula, together)


def link_terms(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Link bold glossary terms, and inline code that names a part of `course_lib`."""
    terms = {
        name.lower(): (where, anchor)
        for name, _, kind, where, anchor, _ in app.env.get_domain("std").get_objects()
        if kind == "term"
    }
    entries = {
        name.rpartition(".")[2]: (where, anchor)
        for name, _, kind, where, anchor, priority in app.env.get_domain("py").get_objects()
        if kind in ("function", "class", "exception") and priority >= 0
    }
    # On an assignment's page, such a name is usually the function that the student is to write.
    is_assignment = page.startswith("assignments/")
    for node in list(doctree.findall(lambda node: isinstance(node, nodes.strong | nodes.literal))):
        text = " ".join(node.astext().split())
        if isinstance(node, nodes.strong):
            target = terms.get(text.lower()) or terms.get(text.lower().removesuffix("s"))
        else:
            target = None if is_assignment else entries.get(text.removesuffix("()"))
        if target and target[0] != page and _may_link(node):
            link = make_refnode(app.builder, page, *target, node.deepcopy())
            link["classes"].append("term-link")
            node.parent.replace(node, link)


def _may_link(node: nodes.Node) -> bool:
    """Only in running text: a link inside a link, a heading or a choice would steal its click."""
    if not isinstance(node.parent, nodes.paragraph):
        return False
    before = node.parent.previous_sibling()
    return not (isinstance(before, nodes.raw) and before.astext().strip().endswith("<summary>"))
