"""A hash of a model's code, so that results of two versions are never mixed."""

import ast
import hashlib
import sys
from pathlib import Path


def code_hash(model: type) -> str:
    """Covers the model's module and all it imports from its own package or `lightning_models`.

    Comments, docstrings and formatting do not count.
    """
    packages = {"lightning_models", model.__module__.partition(".")[0]}
    sources: dict[str, str] = {}
    waiting = [model.__module__]
    while waiting:
        name = waiting.pop()
        file = getattr(sys.modules.get(name), "__file__", None)
        if name in sources or file is None or name.partition(".")[0] not in packages:
            continue
        tree = _WithoutDocstrings().visit(ast.parse(Path(file).read_bytes()))
        sources[name] = ast.unparse(tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                waiting += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module:
                waiting += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:16]


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
