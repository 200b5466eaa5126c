"""What tells one version of a model from another, so that their results are never mixed.

A built-in model has only its version number, so moving or tidying its code costs nobody a sweep. A
user's model also has a hash of each of its modules, and of each file that its settings name.
"""

import ast
import dis
import hashlib
import inspect
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

from harness.registry import plugins
from harness.registry.imports import OURS, is_library, local_modules, read_code

BUILT_IN = "lightning_models."
EPOCH_LIMIT = re.compile(b"max_epochs|estimated_stepping_batches")


def version_of(model: type) -> int:
    """It rises with the `version` of the class or of any base."""
    return 1 + sum(vars(each).get("version", 1) - 1 for each in model.__mro__)


def content_of(source: str, model: type) -> dict[str, str]:
    """A hash for each part of its code, by a name that the user knows."""
    parts, modules = _own_code(source, model)
    for name, path in modules.items():
        shown = name.replace(".", "/") + ("/__init__.py" if path.stem == "__init__" else ".py")
        parts[shown] = code_hash(read_code(path))
    return parts


def reads_epoch_limit(source: str, model: type, pickled: bytes) -> bool:
    """Whether its own code names one of the ways in which Lightning tells how long a fit may be."""
    texts = [read_code(path).encode() for path in _own_code(source, model)[1].values()]
    return any(map(EPOCH_LIMIT.search, [pickled, *texts]))


def _own_code(source: str, model: type) -> tuple[dict[str, str], dict[str, Path]]:
    """The hashes of what a notebook defines, and the modules."""
    if source.startswith(BUILT_IN):
        return {}, {}
    if file := plugins.file_of(source):
        return {}, local_modules({file.stem: file}, file.parent)
    if source.startswith(plugins.IN_MEMORY):
        definitions = _Definitions(model)
        return definitions.hashes, local_modules(definitions.modules)
    names = source.partition(":")[0], model.__module__
    return {}, local_modules({name: Path(inspect.getfile(sys.modules[name])) for name in names})


def code_hash(text: str) -> str:
    """Comments, docstrings and formatting do not count."""
    return _hash(ast.unparse(_WithoutDocstrings().visit(ast.parse(text))))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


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
        generated = "__pydantic", "__signature", "__annotate"
        own = {n: v for n, v in own.items() if not n.startswith(generated)}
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
