"""Packs packages of this environment into wheels, for pip to install offline.

``pack_wheels.py FOLDER [REQUIREMENT...]``. The default is what the workers require.
"""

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
    package = distribution(requirement.name)
    yield package
    for other in map(Requirement, package.requires or ()):
        if not other.marker or any(other.marker.evaluate({"extra": extra}) for extra in ("", *requirement.extras)):
            yield from needed_by(other, seen)


def pack(package: Distribution, folder: Path) -> None:
    tags = re.findall(r"^Tag: (\S+)-(\S+)-(\S+)", package.read_text("WHEEL"), re.MULTILINE)
    # A file's name holds several tags as dotted sets, such as py2.py3-none-any.
    tag = "-".join(".".join(dict.fromkeys(parts)) for parts in zip(*tags, strict=True))
    wheel = folder / f"{re.sub(r'[-_.]+', '_', package.name)}-{package.version}-{tag}.whl"
    if wheel.exists():
        return
    with zipfile.ZipFile(wheel, "w", strict_timestamps=False) as archive:
        for file in package.files:
            if file.parts[0] != ".." and file.suffix != ".pyc" and Path(file.locate()).is_file():
                archive.write(file.locate(), file.as_posix())


output = Path(sys.argv[1])
output.mkdir(parents=True, exist_ok=True)
for name in sys.argv[2:] or ("mcp", "click", "markdown-it-py"):
    for package in needed_by(Requirement(name), set()):
        pack(package, output)
