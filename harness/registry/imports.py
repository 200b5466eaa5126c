"""Which of the user's own modules a model's code imports, found without running it."""

import ast
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from harness.errors import UserError

OURS = ("harness", "lightning_models", "search_spaces")


def read_code(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{file} does not exist. Check the path.") from None
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


def is_library(file: Path) -> bool:
    """Whether it belongs to Python or to an installed package."""
    return any(map(file.resolve().is_relative_to, _library_folders()))


def modules_beside(file: Path) -> dict[str, str]:
    """The text of a model's file, then of all that it imports from its folder, by relative path."""
    found = _walk({file.stem: file}, lambda name: _under(file.parent, name))
    return {path.relative_to(file.parent).as_posix(): read_code(path) for path in found.values()}


def local_modules(start: dict[str, Path], beside: Path | None = None) -> dict[str, Path]:
    """By name: `start`, and what it imports of its own package or from outside the libraries."""
    packages = {name.partition(".")[0] for name in start}

    def locate(name: str) -> Path | None:
        imported = getattr(sys.modules.get(name), "__file__", None)
        places = [_under(beside, name) if beside else None, Path(imported) if imported else None]
        if not imported:
            places += [_under(Path(folder), name) for folder in sys.path]
        file = next((place for place in places if place and place.suffix == ".py"), None)
        own = file is not None and (name.partition(".")[0] in packages or not is_library(file))
        return file if own else None

    return _walk(start, locate)


def _walk(start: dict[str, Path], locate: Callable[[str], Path | None]) -> dict[str, Path]:
    found, waiting = dict(start), list(start)
    while waiting:
        module = waiting.pop()
        for name in _imported_names(module, found[module]):
            ours = name.partition(".")[0] in OURS
            if name not in found and not ours and (file := locate(name)):
                found[name] = file
                waiting.append(name)
    return found


def _imported_names(module: str, file: Path) -> Iterator[str]:
    """Every name that could be a module, each package on the way included."""
    package = module.split(".")[: None if file.stem == "__init__" else -1]
    for node in ast.walk(ast.parse(read_code(file), str(file))):
        paths = []
        if isinstance(node, ast.Import):
            paths = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            base += node.module.split(".") if node.module else []
            paths = [[*base, alias.name] for alias in node.names]
        yield from (".".join(path[:end]) for path in paths for end in range(1, len(path) + 1))


def _under(folder: Path, name: str) -> Path | None:
    place = folder.joinpath(*name.split("."))
    files = (place / "__init__.py", place.with_name(f"{place.name}.py"))
    return next(filter(Path.is_file, files), None)


@cache
def _library_folders() -> list[Path]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    return [Path(folder).resolve() for folder in folders]
