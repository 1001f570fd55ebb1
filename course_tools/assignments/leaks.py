"""Recognize the secrets that nbgrader would hand out.

It looks for exact words, and keeps whatever lies between two mistyped markers.
"""

import difflib
import io
import re
import zipfile

from nbformat import NotebookNode

from course_tools.assignments.regions import STOCK, Region, Regions

_HIDE = re.compile(r"\bcheck\.hide\(")
_ANSWER_CELL = re.compile(rb'"nbgrader":\s*\{[^{}]*"solution":\s*true')


def holds_secrets(content: bytes, regions: Regions) -> bool:
    """Whether a file has a secret region or an answer cell, or is a zip of notebooks."""
    if zipfile.is_zipfile(io.BytesIO(content)) and b".ipynb" in content:  # names are not compressed
        return True
    if _ANSWER_CELL.search(content) or any(each.encode() in content for each in STOCK.markers):
        return True
    # A course's own delimiters may be short enough to turn up by chance, above all in a picture.
    return b"\0" not in content and any(
        region.end.encode() in content.partition(region.begin.encode())[2] for region in regions
    )


def leak_in(cell: NotebookNode, regions: Regions) -> str | None:
    """What is wrong with a source cell, as the rest of a sentence about it."""
    flags = cell.metadata.get("nbgrader", {})
    lines: dict[Region | None, list[str]] = {region: [] for region in (None, *regions)}
    inside = None
    for line in cell.source.split("\n"):
        region = next((each for each in regions if each.begin in line or each.end in line), None)
        if region is None:
            if inside is None and _resembles_a_marker(line, cell.cell_type, regions):
                return (
                    f"has the line {line.strip()!r}, which looks like a mistyped marker. Reword "
                    f"it, or write one of these exactly: {', '.join(regions.markers)}."
                )
            lines[inside].append(line)
            continue
        begins = region.begin in line
        if not flags.get(region.flag):
            return (
                f"has {region.begin if begins else region.end} but is not {region.cell_kind}. "
                "Set its type in nbgrader's toolbar."
            )
        if begins and inside:
            break
        if not begins and inside != region:
            return f"has {region.end} without a {region.begin} above it. Check the spelling."
        inside = region if begins else None
    if inside:
        return f"has {inside.begin} without its {inside.end}. Check the spelling."

    tests = regions.hidden_tests
    shown, hidden = "\n".join(lines[None]), "\n".join(lines[tests])
    if cell.cell_type == "code" and _HIDE.search(shown):
        return f"calls check.hide() outside {tests.begin} and {tests.end}. Add them."
    first_use = re.search(r"\bcheck[.(].*", hidden)
    if first_use and "Check(" in cell.source and not _HIDE.match(first_use[0]):
        return "would quote hidden values in its hints. Start its hidden tests with check.hide()."
    replaced_whole = flags.get("solution") and not lines[regions.solution]
    if not replaced_whole and re.search(r"^[#* ]*marking guide", shown, re.I | re.M):
        return "shows a marking guide. Move it into the answer cell, inside the solution."
    return None


def _resembles_a_marker(line: str, cell_type: str, regions: Regions) -> bool:
    if cell_type == "code" and re.match(r"\s*(###.*(?i:hidden|solution)|#.*(HIDDEN|SOLUT))", line):
        return True
    if any(marker in line for marker in STOCK.markers):  # in a course that has set others
        return True
    markers = [*regions.markers, *STOCK.markers]
    signs = {marker[0] for marker in markers if not marker[0].isalnum()}
    decorated = line.lstrip().startswith(("#", "=", "<!--", *signs))
    wordings = list(filter(None, map(_words, markers)))
    return decorated and bool(difflib.get_close_matches(_words(line), wordings, cutoff=0.85))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", text.upper()))
