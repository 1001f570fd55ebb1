"""Multiple-choice questions that explain each choice, with no script and no server."""

import os
from dataclasses import asdict, dataclass
from typing import Any

from IPython.display import display

from course_lib._support.site_outputs import BUILDING_SITE, QUESTIONS_TYPE

# JupyterLab would put each choice on the line below its arrow.
STYLE = (
    "<style>.jp-OutputArea .choice > summary > p { display: inline; line-height: 2 } "
    ".jp-OutputArea .choice + p { margin-top: 1.5em }</style>"
)


@dataclass(frozen=True)
class Choice:
    text: str
    why: str
    is_right: bool


def right(text: str, why: str) -> Choice:
    """The correct choice, and the reason. Both are Markdown."""
    return Choice(text, why, True)


def wrong(text: str, why: str) -> Choice:
    """A tempting choice, and where it goes astray. Both are Markdown."""
    return Choice(text, why, False)


class Question:
    """A question in Markdown, and its choices in the order they are shown."""

    def __init__(self, text: str, *choices: Choice) -> None:
        if len(choices) < 2 or sum(choice.is_right for choice in choices) != 1:
            raise ValueError(f"Give {text!r} one right(...) choice and at least one wrong(...).")
        self.text = text
        self.choices = choices


def self_check(*questions: Question) -> None:
    """Show questions whose choices unfold, when picked, into a verdict and its reason."""
    blocks = [STYLE]
    for number, question in enumerate(questions, start=1):
        blocks.append(f"**Question {number}.** {question.text}")
        for choice in question.choices:
            kind, verdict = ("right", "Yes.") if choice.is_right else ("wrong", "No.")
            # Markdown inside HTML is only rendered after a blank line.
            blocks += [
                f'<details class="choice {kind}"><summary>',
                choice.text,
                "</summary>",
                f"**{verdict}** {choice.why}",
                "</details>",
            ]
    output: dict[str, Any] = {"text/markdown": "\n\n".join(blocks)}
    if os.environ.get(BUILDING_SITE):
        output[QUESTIONS_TYPE] = [
            {"text": question.text, "choices": list(map(asdict, question.choices))}
            for question in questions
        ]
    display(output, raw=True)
