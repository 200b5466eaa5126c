"""Models from outside the project: a user's file, or an installed package's entry point."""

import re
import sys
import tempfile
import traceback
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from harness.errors import UserError

GROUP = "crossrec_harness.models"
NAME = re.compile(r"[a-z0-9][a-z0-9_-]*")


def file_of(source: str) -> Path | None:
    """The file in `path/to/file.py:Class`; None for `package.module:Class` or a name."""
    place = source.rpartition(":")[0] or source
    return Path(place).expanduser() if place.endswith(".py") else None


def name_of(model: str) -> str:
    """A file's model goes by the name of its class, in lower case."""
    if file_of(model) and not NAME.fullmatch(model.rpartition(":")[2].lower()):
        raise UserError(f"{model} names no class. Write it as my_model.py:MyModel.")
    return model.rpartition(":")[2].lower() if file_of(model) else model.lower()


def installed() -> dict[str, str]:
    """Each entry point's class, by model name. Nothing is imported."""
    points = entry_points(group=GROUP)
    return {
        point.name.lower(): point.value for point in points if NAME.fullmatch(point.name.lower())
    }


def space_file(source: str) -> Path | None:
    """The YAML file beside the model's module, if there is one."""
    if (module := file_of(source)) is None:
        found = find_spec(source.partition(":")[0])
        if found is None or found.origin is None:
            raise ImportError(f"No module named {source.partition(':')[0]!r}")
        module = Path(found.origin)
    return module.with_suffix(".yaml") if module.with_suffix(".yaml").is_file() else None


def read_code(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{file} does not exist. Check the path.") from None
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None


@cache
def file_module(file: Path, code: str) -> ModuleType:
    """Import `code`: from `file` if that holds it, so that tracebacks and debuggers lead there."""
    if not (file.is_file() and read_code(file) == code):
        file = Path(_scratch().name, str(hash(code)), file.name)
        file.parent.mkdir(exist_ok=True)
        file.write_text(code, encoding="utf-8")
    name = "user_model_" + re.sub(r"\W", "_", file.stem)
    spec = spec_from_file_location(name, file)
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    # Not through the loader, whose bytecode cache misses an edit made within the same second.
    exec(compile(code, file.resolve(), "exec"), vars(module))
    return module


def not_importable(source: str, error: Exception) -> UserError:
    file = (file_of(source) or Path()).resolve()
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(file)]
    where = f", line {lines[-1]}" if lines else ""
    problem = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
    return UserError(f"{source} cannot be imported{where}: {problem}. Correct it.")


@cache
def _scratch() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory(prefix="crossrec-model-")
