"""Which of a folder's files a text names or imports. Names are relative paths, with slashes."""

import fnmatch
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

# Patterns, not a parser: a cell with a magic or a course's own stub need not be Python.
_STRING = re.compile(r"""(?<!\w)[rbfRBF]{0,2}(["'])([^"'\n]+)\1""")
_IMPORT = re.compile(
    r"(?:^|[;:`])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*\)|[\w., \t*]+)", re.M
)
_OPENED = re.compile(
    r"""(?i)(?:load|read|open|path|dir|folder|glob|walk|join)\w*\(\s*(?:\w+=)?f?["']([^"'\n]+)"""
)
_JOIN = re.compile(r"""["']\)?\s*/\s*f?["']""")  # the middle of Path("data") / "a.csv"


def with_modules(text: str, folder: Path, names: Collection[str]) -> tuple[str, set[str]]:
    """The modules that the text imports, directly or not, and the text with their code added."""
    found: set[str] = set()
    texts = [("", text)]
    for package, code in texts:
        for name in sorted(set(_imported(code, package)).intersection(names) - found):
            found.add(name)
            texts.append((posixpath.dirname(name), module_code(folder / name)))
    return "\n".join(code for _, code in texts), found


def _imported(code: str, package: str) -> Iterator[str]:
    """Every file that could be behind its import statements."""
    for origin, items in _IMPORT.findall(code):
        dots = len(origin) - len(origin.lstrip("."))
        base = posixpath.normpath(posixpath.join(package, *[".."] * (dots - 1))) if dots else ""
        for item in re.sub(r"#.*|[()]|\bas\s+\w+", "", items).split(","):
            parts = re.findall(r"\w+", f"{base} {origin} {item}")
            for length in range(1, len(parts) + 1):
                yield "/".join(parts[:length]) + ".py"
                yield "/".join(parts[:length]) + "/__init__.py"


def named(text: str, names: Collection[str]) -> set[str]:
    """The files that the text singles out: by path, or by folder and name in two places."""
    text = _JOIN.sub("/", unquote(text))
    strings = _strings(text)
    # Longest first, so that "lecture notes.pdf" is not also "notes.pdf". Without a dot or a slash,
    # a name is an ordinary word unless it is in quotes.
    paths = sorted((n for n in names if re.search("[./]", n) and n in text), key=len, reverse=True)
    whole = rf"(?<![\w./-])(?:\./)?({'|'.join(map(re.escape, paths))})(?![\w/-]|\.\w)"
    found = set(re.findall(whole, text) if paths else ())
    in_parts = {name for name in names if strings.issuperset(name.rsplit("/", 1))}
    return found | in_parts | strings.intersection(names)


def groups(code: str) -> set[str]:
    """What may be a folder or a pattern: a path in quotes, or a word given to `listdir` or such."""
    code = _JOIN.sub("/", code)
    paths = (match[2] for match in _STRING.finditer(code) if "/" in match[2] or "*" in match[2])
    return set(map(posixpath.normpath, [*paths, *_OPENED.findall(code)]))


def in_groups(strings: Iterable[str], names: Collection[str], singled_out: set[str]) -> set[str]:
    """The files under these folders or of these patterns, such as "faces" or "data/{year}.csv"."""
    found: set[str] = set()
    for string in strings:
        pattern = re.sub(r"\{[^{}]*\}", "*", string)
        if "*" in pattern and re.match(r"\w.*[./]", pattern):  # f"{name}.pdf" could be anything
            found.update(fnmatch.filter(names, pattern))
        inside = {name for name in names if name.startswith(f"{string}/")}
        if not inside & singled_out:  # otherwise the folder was only the way to those
            found |= inside
    return found


def module_code(path: Path) -> str:
    """Without its comments, which may well name what must stay behind."""
    return re.sub(
        r"""(?m)^((?:[^#"'\n]|"[^"\n]*"|'[^'\n]*')*+)#.*""",
        r"\1",
        path.read_text("utf-8", "replace"),
    )


def _strings(text: str) -> set[str]:
    return {posixpath.normpath(match[2]) for match in _STRING.finditer(text)}
