"""Packs the workers' requirements from this environment into wheels, for pip to install offline."""

import re
import sys
import zipfile
from collections.abc import Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement


def needed_by(requirement: Requirement, seen: set[str]) -> Iterator[Distribution]:
    if str(requirement) in seen:
        return
    seen.add(str(requirement))
    found = distribution(requirement.name)
    yield found
    for other in map(Requirement, found.requires or ()):
        if not other.marker or any(other.marker.evaluate({"extra": extra}) for extra in ("", *requirement.extras)):
            yield from needed_by(other, seen)


def pack(found: Distribution, folder: Path) -> None:
    tag = re.findall(r"^Tag: (\S+)", found.read_text("WHEEL"), re.MULTILINE)[-1]
    wheel = folder / f"{re.sub(r'[-_.]+', '_', found.name)}-{found.version}-{tag}.whl"
    if wheel.exists():
        return
    with zipfile.ZipFile(wheel, "w", strict_timestamps=False) as archive:
        for file in found.files:
            if file.parts[0] != ".." and file.suffix != ".pyc" and Path(file.locate()).is_file():
                archive.write(file.locate(), file.as_posix())


output = Path(sys.argv[1])
output.mkdir(parents=True, exist_ok=True)
for name in ("mcp", "click", "markdown-it-py"):
    for package in needed_by(Requirement(name), set()):
        pack(package, output)
