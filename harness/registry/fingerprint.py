"""What tells one version of a model from another, so that their results are never mixed.

A built-in model has only its version number, so moving or tidying its code costs nobody a sweep. A
user's model also has a hash of each of its modules, and of each file that its settings name.
"""

import ast
import dis
import hashlib
import inspect
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

from harness.registry import plugins
from harness.registry.imports import OURS, is_library, local_modules, read_code
from harness.registry.space import Value


def version_of(model: type) -> int:
    """It rises with the `version` of the class or of any base."""
    return 1 + sum(vars(each).get("version", 1) - 1 for each in model.__mro__)


def content_of(source: str, model: type, values: Iterable[Value]) -> dict[str, str]:
    """A hash for each part, by a name that the user knows. `values` are all its settings'."""
    if source.startswith("lightning_models."):
        return {}
    parts: dict[str, str] = {}
    if file := plugins.file_of(source):
        modules = local_modules({file.stem: file}, file.parent)
    elif source.startswith(plugins.IN_MEMORY):
        definitions = _Definitions(model)
        parts, modules = definitions.hashes, local_modules(definitions.modules)
    else:
        name = source.partition(":")[0]
        modules = local_modules(
            {n: Path(inspect.getfile(sys.modules[n])) for n in (name, model.__module__)}
        )
    for name, path in modules.items():
        shown = name.replace(".", "/") + ("/__init__.py" if path.stem == "__init__" else ".py")
        parts[shown] = code_hash(read_code(path))
    for path in _files(values):
        with path.open("rb") as content:
            parts[str(path)] = hashlib.file_digest(content, "sha256").hexdigest()[:16]
    return parts


def code_hash(text: str) -> str:
    """Comments, docstrings and formatting do not count."""
    return _hash(ast.unparse(_WithoutDocstrings().visit(ast.parse(text))))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _files(values: Iterable[Value]) -> Iterator[Path]:
    for value in values:
        if isinstance(value, list | dict):
            yield from _files(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, str) and os.path.isfile(value):  # noqa: PTH113 Any text may come.
            yield Path(value)


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node


class _Definitions:
    """A class in memory, and all that it uses of the notebook around it, by their bytecode."""

    def __init__(self, model: type) -> None:
        self.home = {model.__module__, "__main__"}
        self.hashes: dict[str, str] = {}
        self.modules: dict[str, Path] = {}
        """The user's own that it uses."""
        self._define(model.__name__, model)

    def _define(self, name: str, value: Any) -> str:
        if name not in self.hashes:
            self.hashes[name] = ""  # It may refer to itself.
            self.hashes[name] = _hash(self._described(value))
        return name

    def _used(self, value: Any) -> str:
        if isinstance(value, type) and value.__module__ in self.home:
            return self._define(value.__name__, value)
        return self._described(value)

    def _described(self, value: Any) -> str:
        value = getattr(value, "__func__", None) or getattr(value, "fget", None) or value
        value = inspect.unwrap(value) if isinstance(value, FunctionType) else value
        if isinstance(value, type | FunctionType) and value.__module__ in self.home:
            return self._class(value) if isinstance(value, type) else self._function(value)
        if isinstance(value, type | FunctionType | ModuleType):
            self._note_module(value.__name__ if isinstance(value, ModuleType) else value.__module__)
            return value.__name__
        if isinstance(value, Mapping):
            return self._described(list(value.items()))
        if isinstance(value, list | tuple | set | frozenset):
            each = list(map(self._used, value))
            return repr(each if isinstance(value, list | tuple) else sorted(each))
        if hasattr(value, "__array__"):
            array = np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
            content = repr(array.tolist()).encode() if array.dtype == object else array.tobytes()
            return f"{array.shape} {hashlib.sha256(content).hexdigest()}"
        plain = isinstance(value, str | bytes | int | float | complex | Path | None)
        return repr(value) if plain else self._used(type(value))

    def _class(self, kind: type) -> str:
        own = {name: value for name, value in vars(kind).items() if not name.startswith("_abc")}
        if issubclass(kind, BaseModel):  # Its settings' values are compared by themselves.
            own = {name: value for name, value in own.items() if not name.startswith("model_")}
        own = {n: v for n, v in own.items() if callable(v) or not n.startswith("__")}
        own = {n: v for n, v in own.items() if not n.startswith(("__pydantic", "__signature"))}
        return self._described([kind.__bases__, sorted(own.items())])

    def _function(self, function: FunctionType) -> str:
        names: list[str] = []
        code, waiting = [], [function.__code__]
        while waiting:
            body = waiting.pop()
            waiting += [each for each in body.co_consts if isinstance(each, CodeType)]
            skipped = (function.__doc__, None)
            constants = [
                c for c in body.co_consts if not isinstance(c, CodeType) and c not in skipped
            ]
            code.append((body.co_code, body.co_names, constants))
            steps = dis.get_instructions(body)
            names += [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        for name in (name for name in names if name in function.__globals__):
            self._define(name, function.__globals__[name])
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        for name, cell in (pair for pair in cells if pair[0] != "__class__"):
            self._define(name, cell.cell_contents)
        return self._described([code, function.__defaults__, function.__kwdefaults__])

    def _note_module(self, name: str) -> None:
        file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
        if file.suffix == ".py" and name.partition(".")[0] not in OURS and not is_library(file):
            self.modules[name] = file
