"""Finding the classes in a package, so that adding one takes only its own file."""

import pkgutil
from importlib import import_module
from types import ModuleType


def named_subclasses[T](package: ModuleType, base: type[T]) -> dict[str, type[T]]:
    """The subclasses that declare a `name`, sorted by it."""
    found = {}
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        for value in vars(import_module(module.name)).values():
            if isinstance(value, type) and issubclass(value, base) and "name" in vars(value):
                found[vars(value)["name"]] = value
    return dict(sorted(found.items()))
