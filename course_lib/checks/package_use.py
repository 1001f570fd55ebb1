"""Which packages an answer uses. Only code is read, so what is installed plays no part."""

import ast
import builtins
import dis
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import CodeType

# All but the first two are for a student's own plots.
_ALWAYS_ALLOWED = frozenset(
    {"numpy", "course_lib", "matplotlib", "mpl_toolkits", "pylab", "IPython"}
)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_GIVEN_NAMES = {*dir(builtins), "display", "get_ipython"}


class PackageUse:
    """Is told of each statement that a notebook runs, and traces any name back to its imports."""

    def __init__(self, packages: Iterable[str] = ()) -> None:
        self.allowed = {*sys.stdlib_module_names, "__main__", *_ALWAYS_ALLOWED, *packages}
        self._unread: list[ast.stmt] = []
        self._imports_others = False
        self._sources: dict[str, tuple[set[str], set[str]]] = {}  # packages and names, by name
        self._starred: set[str] = set()  # other packages, of which every name was imported

    def record(self, statement: ast.stmt) -> None:
        self._unread.append(statement)
        match statement:  # `%run helper.py` is much like `from helper import *`
            case ast.Expr(ast.Call(_, [ast.Constant("run"), ast.Constant(str(line))])):
                scripts = {word.removesuffix(".py") for word in line.split()}
                self._starred.update(filter(_own_files, scripts))
                self._imports_others |= bool(self._starred)
        self._imports_others |= not self.allowed.issuperset(imported_packages(statement))

    def forbidden_for(self, name: str) -> list[str]:
        """The packages, other than allowed ones, that the function or variable `name` needs."""
        if not self._imports_others:  # nearly every notebook, which is spared the tracing
            return []
        for statement in self._unread:
            self._read(statement)
        self._unread.clear()
        return self._forbidden(self._packages_behind({name}))

    def forbidden_import(self, statement: ast.stmt) -> str | None:
        """The package, if this statement does nothing but import one that is not allowed."""
        if isinstance(statement, ast.Import | ast.ImportFrom):
            others = imported_packages(statement) - self.allowed
            return next((package for package in others if not _own_files(package)), None)
        return None

    def _read(self, statement: ast.stmt) -> None:
        try:
            module = ast.Module([statement], [])
            code = compile(module, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        except SyntaxError:  # so it never ran
            return
        packages, used = imported_packages(statement), _names_read(code)
        is_definition = isinstance(statement, _DEFINITIONS)
        if not is_definition:  # it takes values as they are now; only functions look them up later
            packages |= self._packages_behind(used)
            inherited = [self._sources[name][1] for name in used & self._sources.keys()]
            used = _names_read_by_functions(code).union(*inherited)
        for step in dis.get_instructions(code):
            if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
                self._sources[step.argval] = packages, used
        if not is_definition:
            self._read_imports(statement)

    def _read_imports(self, statement: ast.stmt) -> None:
        """An imported name depends on its own package, whatever else its `try` or `if` holds."""
        origins: dict[str, set[str]] = {}
        for node in ast.walk(statement):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    module = getattr(node, "module", None) or alias.name
                    package, names = _top(module), [alias.asname or _top(alias.name)]
                    if alias.name == "*" and package in self.allowed:
                        names = dir(sys.modules.get(module))
                    elif alias.name == "*":
                        self._starred.add(package)
                    for name in names:
                        origins.setdefault(name, set()).add(package)
        self._sources |= {name: (packages, set()) for name, packages in origins.items()}

    def _packages_behind(self, names: set[str]) -> set[str]:
        packages: set[str] = set()
        seen, waiting = set(names), list(names)
        while waiting:
            name = waiting.pop()
            if name in self._sources:
                own, used = self._sources[name]
                packages |= own
                waiting += used - seen
                seen |= used
            elif name not in _GIVEN_NAMES:
                packages |= self._starred
        return packages

    def _forbidden(self, packages: set[str]) -> list[str]:
        """A module beside the notebook stands for whatever it imports."""
        forbidden, seen, waiting = [], set(self.allowed), list(packages)
        while waiting:
            if (package := waiting.pop()) in seen:
                continue
            seen.add(package)
            if not (files := _own_files(package)):
                forbidden.append(package)
            for file in files:
                with suppress(SyntaxError, ValueError):
                    waiting += imported_packages(ast.parse(file.read_bytes()))
        return sorted(forbidden)


def imported_packages(tree: ast.AST) -> set[str]:
    """Every package that this code imports, at any depth."""
    packages: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            packages.update(_top(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            packages.add(_top(node.module))
        elif isinstance(node, ast.Call):
            match node.func, node.args:
                case (
                    ast.Name("__import__" | "import_module") | ast.Attribute(_, "import_module"),
                    [ast.Constant(str(module)), *_],
                ):
                    packages.add(_top(module))
    return packages


def one_import_each(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Split `import a, b` in two, so that `b` is not lost with `a`."""
    split: list[ast.stmt] = []
    for statement in statements:
        if isinstance(statement, ast.Import):
            split += [ast.copy_location(ast.Import([each]), statement) for each in statement.names]
        else:
            split.append(statement)
    return split


def _names_read(code: CodeType) -> set[str]:
    """The global names that this code looks up. Arguments and local variables are not such."""
    steps = dis.get_instructions(code)
    names = {step.argval for step in steps if step.opname in ("LOAD_NAME", "LOAD_GLOBAL")}
    return names | _names_read_by_functions(code)


def _names_read_by_functions(code: CodeType) -> set[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return {name for function in inner for name in _names_read(function)}


def _own_files(package: str) -> list[Path]:
    if not package.isidentifier():
        return []
    return [*Path().glob(f"{package}.py"), *Path(package).glob("*.py")]


def _top(module: str) -> str:
    return module.partition(".")[0]
