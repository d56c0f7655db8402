"""What the test command sets up by itself, where it is given no Python."""

import os
import shutil
import subprocess
import sys

import pytest
from packaging.utils import parse_wheel_filename

from support.bridge import ROOT

TAGS = {"py3-none-any", "py2-none-any"}


@pytest.fixture
def wheels(tmp_path):
    """A folder with one wheel, packed from an installed package that has two tags and a program."""
    installed = tmp_path / "installed"
    files = {
        "tool.py": "def main():\n    print('the tool ran')\n",
        "tool-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tool\nVersion: 1\n",
        "tool-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\nTag: py2-none-any\n",
        "tool-1.dist-info/entry_points.txt": "[console_scripts]\ninvented-tool = tool:main\n",
    }
    files["tool-1.dist-info/RECORD"] = "".join(f"{name},,\n" for name in [*files, "tool-1.dist-info/RECORD"])
    (installed / "tool-1.dist-info").mkdir(parents=True)
    for name, text in files.items():
        (installed / name).write_text(text)
    command = [sys.executable, ROOT / "Pester/helpers/pack_wheels.py", tmp_path / "wheels", "tool"]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": str(installed)})
    return tmp_path / "wheels"


def test_a_packed_wheel_keeps_every_tag(wheels):
    (wheel,) = wheels.iterdir()
    assert set(map(str, parse_wheel_filename(wheel.name)[3])) == TAGS


@pytest.mark.needs_powershell
def test_programs_that_pip_installs_for_the_tests_are_on_the_path(wheels, tmp_path):
    code = ". $env:TOOLS; $ToolFolder = $env:SCRATCH; Use-ToolPython tool; invented-tool"
    settings = {"TOOLS": ROOT / "scripts/Tools.ps1", "SCRATCH": tmp_path, "PIP_NO_INDEX": 1, "PIP_FIND_LINKS": wheels}
    shell = shutil.which("pwsh") or "powershell"
    done = subprocess.run(
        [shell, "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command", code],
        env=os.environ | {name: str(value) for name, value in settings.items()},
        capture_output=True,
        timeout=300,
    )
    assert b"the tool ran" in done.stdout, done.stderr
