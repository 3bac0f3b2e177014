"""The wheel, built and installed outside the checkout."""

import site
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def installed_in(folder):
    """Its Python. The packages that it needs are borrowed from this environment, which saves a minute."""
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (site_packages,), (wheel,) = folder.glob("lib/python*/site-packages"), folder.glob("*.whl")
    (site_packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))  # which follows none of their .pth
    pip = [python := folder / "bin/python", "-m", "pip", "--disable-pip-version-check"]
    subprocess.run([*pip, "install", "--no-index", "--no-compile", "--quiet", wheel], cwd=folder, check=True)
    return python
