"""Reaching a launched cluster's head through Ray's own launcher: `ray exec` and `ray rsync-*`."""

import os
import re
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness.cluster.messages import MARK

QUIET_SECONDS = 180
COPY_SECONDS = 3600


class LauncherError(Exception):
    """The head did not answer, or the command failed there."""


class Launcher:
    def __init__(self, cluster_file: Path) -> None:
        self.file = cluster_file

    def run(self, command: str) -> Iterator[str]:
        """The marked lines that a shell command prints on the head, as they come."""
        return self._ray(["exec", str(self.file), command], QUIET_SECONDS)

    def upload(self, source: Path, target: str) -> None:
        list(self._ray(["rsync-up", str(self.file), str(source), target], COPY_SECONDS))

    def download(self, source: str, target: Path) -> None:
        list(self._ray(["rsync-down", str(self.file), source, str(target)], COPY_SECONDS))

    def _ray(self, arguments: list[str], quiet_seconds: float) -> Iterator[str]:
        # An open pipe for input, and a session of its own: ssh must leave the user's terminal and
        # Ctrl-C alone.
        process = subprocess.Popen(
            [sys.executable, "-m", "ray.scripts.scripts", *arguments],
            cwd=self.file.parent,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        )

        def kill() -> None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        assert process.stdout is not None
        said: deque[str] = deque(["no answer"], maxlen=20)
        with process:
            try:
                while True:
                    timer = threading.Timer(quiet_seconds, kill)
                    timer.daemon = True
                    timer.start()
                    try:
                        line = process.stdout.readline()
                    finally:
                        timer.cancel()
                    if not line:
                        break
                    if MARK in line:
                        yield line.partition(MARK)[2].strip()
                    elif text := re.sub(r"\x1b\[[0-9;]*m", "", line).strip():
                        said.append(text)
                if process.wait():
                    raise LauncherError(_reason(said))
            finally:
                if process.poll() is None:
                    kill()


def _reason(said: deque[str]) -> str:
    """The last line that says more than that ssh failed."""
    plain = re.compile(
        "Error: Command failed|SSH command failed|^ssh -|Connection to .* closed", re.I
    )
    return next((line for line in reversed(said) if not plain.search(line)), said[-1])[:200]
