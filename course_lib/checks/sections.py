"""The places in the book that a hint can send a student to."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import quote


def anchor(title: str) -> str:
    """What follows `#` in a heading's address on the site: "Naïve k-NN?" gives "naive-k-nn"."""
    letters = unicodedata.normalize("NFKD", title).lower()  # an accent becomes a separate character
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return "-".join(re.findall(r"[^\W_]+", unaccented))


@dataclass(frozen=True)
class Section:
    """A `##` heading of a chapter: `Section("04-losses", "Regularization")`."""

    chapter: str
    title: str

    @property
    def path(self) -> str:
        """The section's address on the site, from the site's root."""
        return f"book/{self.chapter}.html#{quote(anchor(self.title))}"

    @property
    def notebook_link(self) -> str:
        """The section's address in Jupyter, for a Markdown link from an assignment in the kit."""
        # Jupyter names a heading after its text as shown, with hyphens for spaces.
        name = re.sub(r"[`*]", "", self.title).replace(" ", "-")
        return f"../book/{self.chapter}.ipynb#" + re.sub(r"[()]", r"\\\g<0>", name)

    def __str__(self) -> str:
        return f'"{self.title}" in book/{self.chapter}'
