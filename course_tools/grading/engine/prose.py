"""Reads the gist of a student's text with patterns: their code is never parsed in this process."""

import builtins
import keyword
import re

_KEYWORD = "|".join(keyword.kwlist)
_QUOTED = re.compile(
    r'#.*|"""(?s:.*?)(?:"""|\Z)|' r"'''(?s:.*?)(?:'''|\Z)|" r""""[^"\n]*"|(?<![^\Wfr])'[^'\n]*'"""
)
_COMMAND = re.compile(r"^[ \t]*(?:[%!]|pip |conda ).*", re.MULTILINE)
# No Python has two plain words in a row. Chinese, Japanese and Thai put no spaces between them.
_TWO_WORDS = re.compile(
    rf"\b(?!(?:{_KEYWORD})\b)\w++ ++(?!(?:{_KEYWORD})\b)\w|[\u0e00-\u0e7f\u3040-\u9fff]{{3}}"
)
_WORDS_ALONE = re.compile(rf"(?!(?:{_KEYWORD})\b)(?=.*\w \w)[^=()\[\]{{}}]+")
_WRAPPER = re.compile(r"\w++ *=|(?:print|display|Markdown)\b|\b[fr]\b|[\s(),+\\]")
_VALUE = re.compile(r"(?:(\w++) *= *)?([\w%]++(?:\.\d++)?)?[.!]?")
_LABEL = re.compile(
    r"""^[ \t]*+[#"']++\s*+(?:question\b|q\d|(?:my |written )?answer(?: to\b| *\d| *:))""",
    re.MULTILINE | re.IGNORECASE,
)

_BODY = re.compile(r"^(?:async +)?(?:def|class) +(\w+).*(?:\n[ \t)].*|\n(?=\n))*", re.MULTILINE)
_HEAD = re.compile(r"^[^=(#\n]*", re.MULTILINE)
_IMPORT = re.compile(r"\bimport +\([^)]*")
_RESERVED = frozenset([*keyword.kwlist, *dir(builtins)])


def trimmed(source: str) -> str:
    """A cell's text without the blank lines and trailing spaces that editors add and remove."""
    return "\n".join(line.rstrip() for line in source.split("\n") if line.strip())


def words(source: str) -> set[str]:
    return set(re.findall(r"\w+", source)) - _RESERVED


def names_set_by(source: str) -> set[str]:
    """Every name that a cell may define or change. There may be too many."""
    outside = _BODY.sub(r"\1", source)
    heads = [*_HEAD.findall(outside), *_IMPORT.findall(outside)]
    return words(" ".join(heads)) | set(re.findall(r"\bas +(\w+)", outside))


def defines(source: str, name: str) -> bool:
    """Whether a cell plainly sets out to define a name, even if it is not valid Python."""
    name = re.escape(name)
    pattern = rf"^(?: *(?:def|class) +{name}\b|{name} *=|(?:from|import) .*\b{name}\b)"
    return bool(name and re.search(pattern, source, re.MULTILINE))


def has_prose(code: str) -> bool:
    """Whether there is a sentence in a code cell: in a comment, in a string, or bare."""
    quoted = (each.strip("#\"'") for each in _QUOTED.findall(_COMMAND.sub("", code)))
    lines = [*"\n".join(quoted).split("\n"), *_bare_lines(code)]
    return any(map(_is_sentence, lines))


def is_only_prose(code: str) -> bool:
    """Whether a code cell does nothing but hold or print sentences."""
    rest = (line for line in _bare_lines(code) if not _is_sentence(line))
    return has_prose(code) and not any(_WRAPPER.sub("", line) for line in rest)


def labelled_answer(code: str) -> str:
    """The rest of a code cell from a comment such as `# Question 1:`, if a sentence follows."""
    found = _LABEL.search(code)
    return code[found.start() :] if found and has_prose(code[found.start() :]) else ""


def is_terse_answer(code: str, question: str, known: set[str]) -> bool:
    """Whether a cell is just `42`, `# overflow`, `k = 1` for the question's k, or the like.

    A variable that is `known` from other cells is only being looked at.
    """
    text = code.strip().removeprefix("print(").strip("#\"'() ")
    found = _VALUE.fullmatch(re.sub("[\"']", "", text))
    if not found or not found[2] or (text == code.strip() and text in known):
        return False
    name = found[1]
    return name is None or name.startswith("ans") or name in words(question)


def _bare_lines(code: str) -> list[str]:
    if code.lstrip().startswith(("%%writefile", "%%file", "%%bash", "%%sh")):
        return ["code"]
    return _QUOTED.sub("", _COMMAND.sub("", code)).split("\n")


def _is_sentence(line: str) -> bool:
    return bool(_TWO_WORDS.search(line) or _WORDS_ALONE.fullmatch(line.strip()))
