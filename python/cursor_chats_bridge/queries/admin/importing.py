"""Merging another machine's archive into this one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from ... import masking
from ...archive import chats, moves, second_copy, tombstones
from ...archive.chats import ChatFilter
from ...archive.exclusions import Exclusions
from ...archive.ingest.attribution import Attribution
from ...archive.maintenance import import_source, merge
from ...archive.maintenance.import_source import Source
from ...archive.workspaces import identity
from ...cursor import workspaces
from ...errors import BridgeError
from ...home import names, settings
from ...sync.archive_import import ArchiveImport, Fate, ImportCounts
from ...sync.conform import conform
from ...text import paths
from ...text.path_map import PathMap
from ...text.strings import counted, one_line
from ..context import QueryContext
from ..lookup import scope, workspace_match
from . import path_mapping
from .syncing import NO_DEADLINE

_LOCK_SECONDS = NO_DEADLINE["lock_seconds"]
_SKIPPED: dict[Fate, str] = {
    "excluded there": "excluded on the other machine",
    "excluded here": "excluded by this machine's settings",
    "erased": "erased here",
    "unreadable": "unreadable",
}


@dataclass(frozen=True)
class ImportResult:
    path: str
    new_chats: int
    merged_chats: int
    unchanged_chats: int
    new_messages: int
    excluded_chats: int
    erased_chats: int


def import_archive(
    context: QueryContext, *, path: str, path_map: dict[str, str | None] | None = None, what_if: bool = False
) -> list[ImportResult]:
    """Merges an archive.db, or the one in a home folder. With ``what_if``, it only counts what that would do."""
    given = path.strip().strip('"')
    if not 0 < len(given) <= scope.MAX_LENGTH or "\0" in given:
        raise BridgeError("BadPath", f"Give the path of a folder or file, of at most {scope.MAX_LENGTH:,} characters.")
    file = import_source.find_file(Path(workspace_match.expand_path(given, context.folder)), context.archive)
    with import_source.opened(file, context.archive.home) as source:
        wanted = path_mapping.parse(context, path_map or {}, source.projects)
        if not all(wanted.values()):
            raise BridgeError("BadPathMap", "-PathMap needs a new folder for each old one.")
        path_mapping.warn_of_likely_mistakes(context, wanted, source.projects)
        exclusions = [*source.exclusions, *_exclusions_beside(file)]
        counts = (_rehearse if what_if else _carry_out)(context, source, exclusions, wanted)
    _explain(context, source, counts)
    count = counts.chats
    changes = (count["new"], count["merged"], count["unchanged"], counts.new_messages)
    return [ImportResult(str(file), *changes, count["excluded there"] + count["excluded here"], count["erased"])]


def _exclusions_beside(file: Path) -> tuple[str, ...]:
    """The exclusions of the home folder that holds the file, if one does. They can be newer than its last sync."""
    is_home = file.name == names.ARCHIVE and (file.parent / names.SNAPSHOT).exists()
    return settings.load(file.parent).exclude_workspaces if is_home else ()


def _carry_out(context: QueryContext, source: Source, exclusions: list[str], wanted: dict[str, str]) -> ImportCounts:
    archive = context.archive
    # Before the sync, which may find in this machine's Cursor what was erased there.
    with archive.writing(_LOCK_SECONDS), archive.transaction():
        second_copy.check_archive_is_latest(archive)
        _take_erasures(context, source)
    context.sync(**NO_DEADLINE)
    shared, own = _split(context, source, wanted)
    if shared.moves != context.settings.path_map.moves:
        settings.save(archive.home, path_map=shared.moves)
    with archive.writing(_LOCK_SECONDS):
        saved = _conform(context)
        with archive.transaction():
            job = ArchiveImport(archive, source, saved, exclusions, own)
            counts = job.run(archive.commit_so_far, context.options.on_progress)
    context.sync(**NO_DEADLINE)
    return counts


def _rehearse(context: QueryContext, source: Source, exclusions: list[str], wanted: dict[str, str]) -> ImportCounts:
    archive = context.archive
    shared, own = _split(context, source, wanted)
    with archive.writing(_LOCK_SECONDS):
        saved = replace(_conform(context), path_map=shared)
        with merge.rehearsal(archive):
            if wanted:
                moves.apply(archive, shared)
            _take_erasures(context, source)
            return ArchiveImport(archive, source, saved, exclusions, own).run(lambda: None, context.options.on_progress)


def _conform(context: QueryContext) -> settings.Settings:
    """Returns the settings as they are under the lock, once the archive is in line with them."""
    saved = settings.load(context.archive.home)
    exclusions = Exclusions(saved.exclude_workspaces, workspaces.aliases)
    conform(context.archive, Attribution(context.archive, masking.mask if saved.redact else str, exclusions), saved)
    return saved


def _take_erasures(context: QueryContext, source: Source) -> None:
    if chat_ids := tombstones.take_over(context.archive, source):
        named = ", ".join(one_line(chat_id, 50) for chat_id in chat_ids[:5])
        named += ", ..." if len(chat_ids) > 5 else ""
        text = f"This archive already holds {counted(len(chat_ids), 'chat')} erased on the other machine ({named})."
        context.warn("ErasedThere", f"{text} An import erases nothing; Clear-CursorJournal does.")


def _split(context: QueryContext, source: Source, wanted: dict[str, str]) -> tuple[PathMap, PathMap]:
    """The map of the settings with the wanted moves, and apart from it those whose old folder is in use here."""
    own = {old: new for old, new in wanted.items() if _is_in_use(context, source, old, new)}
    context.remarks += [f"{old} is in use here, so its mapping holds only for the imported chats." for old in own]
    shared = {old: new for old, new in wanted.items() if old not in own}
    return context.settings.path_map.updated(shared), PathMap().updated(own)


def _is_in_use(context: QueryContext, source: Source, old: str, new: str) -> bool:
    """Whether the old folder exists on this machine, or has chats here of which the other one knows nothing."""
    key = paths.key(old)
    inside = [known for known in context.workspaces.values() if known.folders and paths.contains(key, known.folders[0])]
    inside = [known for known in inside if not paths.contains(paths.key(new), known.folders[0])]
    chat_ids = chats.names(context.archive, scope.within(context, inside, ChatFilter(with_excluded=True), identity))
    return path_mapping.is_still_there(old, new) or not all(chats.by_id(source, chat_id) for chat_id in chat_ids)


def _explain(context: QueryContext, source: Source, counts: ImportCounts) -> None:
    if source.is_salvaged:
        text = f"{source.original} is damaged. What could still be read was taken, so some chats or messages may be"
        context.warn("DamagedArchive", f"{text} missing. If you have a sound copy, import that too.")
    if skipped := [
        f"{counted(counts.chats[fate], 'chat')} {why}" for fate, why in _SKIPPED.items() if counts.chats[fate]
    ]:
        context.warn("ChatsSkipped", f"Skipped: {'; '.join(skipped)}.")
    if not counts.chats.total():
        context.warn("NothingFound", f"{source.original} holds no chats.")
