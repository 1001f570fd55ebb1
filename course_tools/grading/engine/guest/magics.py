"""Stands in for IPython: runs the magics that a helper needs, and notes those that it cannot."""

import ast
import importlib
import re
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

# These change nothing that an answer could depend on. Installing is among them, because what
# may be imported is not the student's to decide.
_IDLE_MAGICS = re.compile(
    r"(matplotlib|config|(re)?load_ext|autoreload|aimport|pip|conda|mamba|uv|timeit|l?prun|memit"
    r"|pinfo2?|pdoc|psource|pycat|whos?|who_ls|history|precision|pprint|xmode|pdb|debug|lsmagic"
    r"|ls|pwd|cat|markdown|html|HTML|latex|svg|javascript|js|watermark)"
)
_IDLE_COMMANDS = re.compile(
    r"(pip3?|conda|mamba|uv|apt(-get)?|\S+ -m pip|python3? (-V|--version)|jupyter|nvidia-smi"
    r"|ls|dir|pwd|cat|head|tail|echo|which|date|df|du|free)(\s((?!\s>)[^;&|])*)?"
)
WRITES_A_FILE = re.compile(r"\s*%%(?:writefile|file) (.*)\n")


class Shell:
    def __init__(self, admit: Callable[[ast.stmt], bool] = bool) -> None:
        self._admit = admit  # is asked about each statement of a script
        self.ignored: list[str] = []  # what was not run, and might have mattered

    def run_line_magic(self, name: str, line: str) -> Any:
        caller = sys._getframe(1)
        if name == "time":
            try:
                code = compile(line, "<timed>", "eval")
            except SyntaxError:
                code = compile(line, "<timed>", "exec")
            return eval(code, caller.f_globals, caller.f_locals)
        if name == "run" and not {"-m", "-d", "-p"} & set(line.split()):
            _run_script(line, caller.f_globals, self._admit)
        elif not _IDLE_MAGICS.fullmatch(name):
            self.ignored.append(f"%{name}")
        return None

    def run_cell_magic(self, name: str, line: str, body: str) -> None:
        if name in ("writefile", "file"):
            write_file(line, body)
        elif not _IDLE_MAGICS.fullmatch(name):
            self.ignored.append(f"%%{name}")

    def system(self, command: str) -> None:
        if not _IDLE_COMMANDS.fullmatch(command.strip()):
            self.ignored.append(f"!{command}")

    def getoutput(self, command: str) -> list[str]:
        self.ignored.append(f"!{command}")
        return []

    def __getattr__(self, name: str) -> Any:
        return lambda *args, **kwargs: None


def write_file(line: str, body: str) -> None:
    words = shlex.split(line)
    path = Path(" ".join(word for word in words if word not in ("-a", "--append")))
    path.parent.mkdir(parents=True, exist_ok=True)  # `!mkdir` will not have
    with path.open("a" if {"-a", "--append"} & set(words) else "w", encoding="utf-8") as file:
        file.write(body)
    importlib.invalidate_caches()


def _run_script(line: str, names: dict[str, Any], admit: Callable[[ast.stmt], bool]) -> None:
    words = shlex.split(line, comments=True)
    path = Path(next((word for word in words if not word.startswith("-")), ""))
    if not path.is_file():
        path = Path(f"{path}.py" if not path.suffix else path)
    own = names if "-i" in words else {"__name__": "__main__", "__file__": str(path)}
    script = ast.parse(path.read_bytes(), str(path))
    script.body = list(filter(admit, script.body))
    try:
        exec(compile(script, str(path), "exec"), own)
    finally:
        names.update({name: value for name, value in own.items() if not name.startswith("__")})
