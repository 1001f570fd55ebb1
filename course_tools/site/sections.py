"""Carry what the model knows of each section into Sphinx's tree of the page."""

from typing import cast

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.domains.std import StandardDomain
from sphinx.environment import BuildEnvironment
from sphinx.util.docutils import SphinxDirective


class section_note(nodes.Element):
    """Stands just below a heading until `apply_notes` removes it."""


class SectionDirective(SphinxDirective):
    """`course-section KIND LABEL ANCHOR`. A title without letters or digits has no anchor."""

    required_arguments = 2
    optional_arguments = 1

    def run(self) -> list[nodes.Node]:
        kind, label, *anchors = self.arguments
        return [section_note(kind=kind, label=label, anchors=anchors)]


def apply_notes(app: Sphinx, doctree: nodes.document) -> None:
    for note in list(doctree.findall(section_note)):
        section = note.parent
        section.remove(note)
        # docutils has given the section an id, and people have links to that. Where the course's
        # anchor differs (docutils drops leading digits and non-Latin letters), it gets both.
        for anchor in note["anchors"]:
            if note["kind"] != "solution" and anchor not in doctree.ids:
                section["ids"].append(anchor)
                doctree.ids[anchor] = section
        id, title = section["ids"][0], section[0].astext()
        _labels(app.env).note_hyperlink_target(note["label"], app.env.docname, id, title)
        if note["kind"] == "exercise":
            section["classes"].append("exercise")
        elif note["kind"] == "solution":
            _fold(section)


def section_id(env: BuildEnvironment, label: str) -> str:
    """The id in the HTML of the section that has this label."""
    return _labels(env).anonlabels[label][1]


def _labels(env: BuildEnvironment) -> StandardDomain:
    return cast(StandardDomain, env.get_domain("std"))


def _fold(section: nodes.Element) -> None:
    opening = nodes.raw(text='<details class="solution"><summary>Solution</summary>', format="html")
    closing = nodes.raw(text="</details>", format="html")
    section.replace_self(nodes.container("", opening, *section.children[1:], closing))
