"""Sends what Ray, Optuna and Lightning have to say to the sweep's log file."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from unittest.mock import patch

LOGGERS = ("ray", "ray.tune", "ray.train", "optuna", "pytorch_lightning", "harness")


@contextmanager
def logs_to(path: Path) -> Iterator[None]:
    """Workers' output is included, since Ray prints it through the driver's `sys.stdout`."""
    file = path.open("a", encoding="utf-8", errors="replace", buffering=1)
    handler = logging.StreamHandler(file)
    handler.setFormatter(logging.Formatter("%(asctime)s %(name)s %(levelname)s %(message)s"))
    try:
        with ExitStack() as stack:
            for logger in map(logging.getLogger, LOGGERS):
                stack.enter_context(patch.multiple(logger, handlers=[handler], propagate=False))
            # It would warn of every trial that Tune's own result files, which are off, are missing.
            analysis = logging.getLogger("ray.tune.analysis.experiment_analysis")
            stack.enter_context(patch.object(analysis, "disabled", True))
            # Ray's C++ core writes straight to the descriptor.
            original = os.dup(2)
            stack.callback(os.close, original)
            stack.callback(os.dup2, original, 2)
            os.dup2(file.fileno(), 2)
            stack.enter_context(redirect_stdout(file))
            stack.enter_context(redirect_stderr(file))
            yield
    finally:
        with suppress(OSError):  # On a full disk, the error that ended the sweep says more.
            file.close()
