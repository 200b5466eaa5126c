"""Machines for `ray up`: an sshd each, with a home, /tmp and process table of its own."""

import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path

from support.installs import OFFLINE_PIP
from support.processes import wait_for

HOME = Path("/tmp/home")


def start_node(address, folder, key):
    """The node sees `folder` as /tmp, and nothing of the laptop's /tmp but our libraries."""
    home = folder / HOME.name
    (home / ".ssh").mkdir(parents=True)
    (home / ".ssh/authorized_keys").write_text(key.with_suffix(".pub").read_text())
    variables = OFFLINE_PIP | {"RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9"}
    (home / ".bashrc").write_text("".join(f"export {k}={v}\n" for k, v in variables.items()))
    users = Path("/etc/passwd").read_text().splitlines()
    users = [f"root:x:0:0::{HOME}:/bin/bash", *(u for u in users if not u.startswith("root:"))]
    (folder / "passwd").write_text("\n".join(users) + "\n")
    (folder / "host_key").write_bytes(key.read_bytes())
    (folder / "host_key").chmod(0o600)

    # Nothing can be downloaded here, so the node's venv starts with the libraries in place.
    # The cluster file's own commands then install the project into it.
    prepare = f"""
from pathlib import Path
from support.installs import venv_with_libraries
venv_with_libraries(Path({str(HOME)!r}, "crossrec-venv"))
"""
    kept = [p for p in (Path(sys.prefix), Path(__file__).parents[1]) if p.is_relative_to("/tmp")]
    steps = []
    for path in kept:
        (inside := folder / path.relative_to("/tmp")).mkdir(parents=True)
        steps.append(["mount", "--bind", str(path), str(inside)])
    options = f"ListenAddress={address} StrictModes=no PidFile=none PasswordAuthentication=no"
    steps += [
        ["mount", "--rbind", str(folder), "/tmp"],
        ["mount", "--bind", "/tmp/passwd", "/etc/passwd"],
        ["mount", "-t", "tmpfs", "run", "/run"],
        ["mkdir", "/run/sshd"],
        ["cd", "/tmp"],
        [sys.executable, "-c", prepare],
        ["/usr/sbin/sshd", "-D", "-f", "/dev/null", "-h", "/tmp/host_key"]
        + [f"-o{option}" for option in options.split()],
    ]
    script = " && ".join(map(shlex.join, steps)) + "; exit"
    namespaces = ["unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    return subprocess.Popen(
        [*namespaces, "bash", "-c", script], env=os.environ | {"TMPDIR": "/tmp"}
    )


def wait_for_ssh(address):
    def answers():
        with socket.socket() as probe:
            return probe.connect_ex((address, 22)) == 0

    wait_for(answers)
