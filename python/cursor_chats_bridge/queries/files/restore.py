"""Writing earlier versions of files, without destroying what is there."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...errors import BridgeError, reason
from ...home import names
from ...text import paths, when
from ...text.strings import one_line
from ..context import QueryContext
from . import file_lookup, file_versions, file_writer, snapshots, text_format
from .file_versions import FileVersion
from .file_writer import Write
from .working_tree import safe_name


@dataclass(frozen=True)
class RestoredFile:
    path: str
    # The copy of the file that it replaced.
    backup: str | None


def restore(
    context: QueryContext,
    *,
    path: list[str] | None = None,
    before: str | None = None,
    destination: str | None = None,
    force: bool = False,
    workspace: list[str] | None = None,
    edits: list[dict[str, str]] | None = None,
) -> list[RestoredFile]:
    """Writes files as they were. ``edits`` names piped edits, each by its chat_id and message_id."""
    if before and edits:
        raise BridgeError("BeforeAndEdit", "A piped edit already says which version is meant. Leave out -Before.")
    file_writer.roll_back_interrupted(context)
    versions, is_one_file = _versions(context, file_lookup.tidy(path or []), before, workspace, edits or [])
    if not versions:
        return []
    folder = Path(destination) if destination else _default_folder(context.archive.home, versions)
    asks_for_folder = not destination or destination.endswith(("/", os.sep)) or folder.is_dir()
    is_file_named = is_one_file and not asks_for_folder
    if not is_file_named and folder.is_file():
        raise BridgeError("OneFileManyVersions", f"{folder} is a file. Give a folder as the destination.")
    writes: dict[Path, Write] = {}
    for version in versions:
        with _reporting_errors(context):
            file = folder if is_file_named else _place_in(folder, version, writes)
            writes[file] = _write(context, file, version, force, is_copy=not destination)
            _describe(context, file, version, is_converted=bool(destination) and writes[file].old is not None)
    backups = file_writer.write_all(context, [write for write in writes.values() if write.old != write.new])
    if backups.folder:
        context.warn("Backup", f"What was overwritten has been copied to {backups.folder}.")
    return [RestoredFile(str(file), backups.copies.get(write.path)) for file, write in writes.items()]


@contextmanager
def _reporting_errors(context: QueryContext) -> Iterator[None]:
    """Lets the other files go on when one fails."""
    try:
        yield
    except BridgeError as error:
        context.errors.append(error)


def _versions(
    context: QueryContext,
    wanted: list[str],
    before: str | None,
    workspace: list[str] | None,
    edits: list[dict[str, str]],
) -> tuple[list[FileVersion], bool]:
    """The versions that are asked for, and whether a single file was named."""
    versions, is_one_file = [], len(wanted) + len(edits) == 1
    instant = when.parse(before, context.now) if before else None
    context.refresh()
    for path in wanted:
        with _reporting_errors(context):
            files = file_versions.index_for(context, path, workspace)
            keys = files.files_in(path)
            is_one_file &= not keys
            for key in keys or [files.one_file(path) or paths.resolve(path, context.folder)]:
                with _reporting_errors(context):
                    versions.append(file_versions.of_file(files, key, instant))
    for edit in edits:
        with _reporting_errors(context):
            versions.append(file_versions.before_edit(context, **edit))
    return versions, is_one_file


def _default_folder(home: Path, versions: list[FileVersion]) -> Path:
    """A folder in the home folder, which is always the same for the same versions."""
    digest = hashlib.sha256(repr([(version.path, version.text) for version in versions]).encode()).hexdigest()
    time = when.local(max(version.row.time for version in versions))
    return home / names.RESTORED_FILES / f"{time:%Y%m%d-%H%M%S}-{digest[:8]}"


def _place_in(folder: Path, version: FileVersion, taken: dict[Path, Write]) -> Path:
    """A file's place under a folder: its own, if that is a folder of its workspace; or else its relative path."""
    tree, real_folder = version.tree, Path(os.path.realpath(folder))
    own = tree.real_path(version.path)
    if own and own.is_relative_to(real_folder) and tree.holds(real_folder):
        place = folder / own.relative_to(real_folder)
    else:
        place = folder.joinpath(*map(safe_name, tree.shown(version.path).lstrip("/").split("/")))
    used, file, number = {str(file).lower() for file in taken}, place, 1
    while str(file).lower() in used:
        number += 1
        file = place.with_stem(f"{place.stem} ({number})")
    if not Path(os.path.realpath(file)).is_relative_to(real_folder):
        raise BridgeError("BadDestination", f"{file} is behind a link that leads out of {folder}. Give another folder.")
    return file


def _write(context: QueryContext, file: Path, version: FileVersion, force: bool, is_copy: bool) -> Write:
    """The write that puts a version into a file, saved as that file is. A link stands for its target."""
    real, new = Path(os.path.realpath(file)), version.text.encode()
    try:
        old = file_writer.read(real)
    except OSError as error:
        raise BridgeError("BadDestination", f"{file} cannot be written: {reason(error)}.", "WriteError") from error
    if old is None or (is_copy and old == new):
        return Write(real, old, new, 0o600 if is_copy else None)
    if not force:
        raise BridgeError("FileExists", f"{file} exists. Add -Force to overwrite it.", "ResourceExists")
    advice = "Leave out -Destination for a separate copy."
    if not version.is_whole:
        raise BridgeError("PartialVersion", f"{file} was left alone: only part of its earlier text is known. {advice}")
    if (saved := new if is_copy else _saved_like(context, old, version)) is None:
        why = "it is not in UTF-8, and its encoding is unknown or cannot hold the earlier text"
        raise BridgeError("NotUtf8", f"{file} was left alone: {why}. {advice}", "InvalidData")
    return Write(real, old, saved)


def _saved_like(context: QueryContext, content: bytes, version: FileVersion) -> bytes | None:
    """A version's text with the encoding, BOM and line endings of a file's content, if that can be done."""
    new = version.text.encode()
    # Where a snapshot has the file's very bytes, Cursor keeps line endings and BOMs, and the earlier ones are right.
    if hashlib.sha256(content).hexdigest() in version.other_versions:
        return new
    after_edit = snapshots.text_of(context, version.row, version.row.after_version) or ""
    if not (reading := text_format.as_utf8(content, [new, after_edit.encode()])):
        return None
    text, encoding = reading
    return text_format.recoded(text_format.saved_like(text, new)[0], text_format.UTF8, encoding)


def _describe(context: QueryContext, file: Path, version: FileVersion, is_converted: bool) -> None:
    context.remarks.append(f"{file} is {one_line(version.path, 200)} {version.origin}.")
    for number, note in enumerate(version.notes if is_converted else version.notes_on_copy):
        context.warn(f"Version {number} {file}", f"{one_line(paths.last_part(version.path), 80)}: {note}")
