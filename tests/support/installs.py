"""Installing the project without a network, on top of the libraries that the tests run with."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).parents[2]
# pip reads PIP_NO_BUILD_ISOLATION as the value of `build_isolation`, so 0 turns isolation off.
OFFLINE_PIP = {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}


def venv_with_libraries(path):
    """It sees our libraries. Not our checkout, since `.pth` files there are not followed."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", path], check=True)
    (packages,) = path.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    for name, module in ("pip", "pip"), ("ray", "ray.scripts.scripts"):
        script = path / "bin" / name
        script.write_text(f'#!/bin/sh\nexec {path}/bin/python -m {module} "$@"\n')
        script.chmod(0o755)
    return path


def copy_project(path):
    """What git tracks or would track, as it is now."""
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, path / name)
    return path
