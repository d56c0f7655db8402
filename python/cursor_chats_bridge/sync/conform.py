"""Bringing what is stored in line with settings, masking rules or readers that have changed since the last sync."""

from __future__ import annotations

import json

from .. import local_folders, masking
from ..archive import moves, sync_state
from ..archive.connection import Archive
from ..archive.ingest import hidden_messages
from ..archive.ingest.attribution import Attribution
from ..archive.maintenance import erase, import_source, remask
from ..archive.workspaces import has_unknown_roots
from ..cursor import READER_VERSION, workspaces
from ..home.settings import Settings


def conform(archive: Archive, attribution: Attribution, settings: Settings) -> None:
    import_source.remove_abandoned_copy(archive.home)
    _describe_workspaces_again(archive, attribution)
    meta, exclusions = archive.meta, json.dumps(settings.exclude_workspaces)
    is_switched = meta.is_masked != settings.redact
    needs_masking = settings.redact and (is_switched or meta.masking_version < masking.VERSION)
    is_moved = moves.path_map(archive).to_json() != settings.path_map.to_json()
    is_outdated = meta.exclusions != exclusions or meta.reader_version < READER_VERSION
    if not (is_switched or needs_masking or is_moved or is_outdated):
        return
    if needs_masking:
        remask.mask_everything(archive)
    if meta.exclusions not in (None, exclusions):
        erase.remove_long_prompts(archive)
    with archive.transaction():
        if is_moved:
            moves.apply(archive, settings.path_map)
            attribution.reload()
        hidden_messages.restore(archive)
        attribution.find_all_targets()
        sync_state.survey_everything_again(archive, parse_again=is_switched or needs_masking)
        meta.reader_version = max(meta.reader_version, READER_VERSION)
        meta.masking_version = max(meta.masking_version, masking.VERSION)
        meta.is_masked, meta.exclusions, meta.needs_attribution = settings.redact, exclusions, True
    # Hides newly excluded chats even if this sync gets no further.
    attribution.attribute_all()


def _describe_workspaces_again(archive: Archive, attribution: Attribution) -> None:
    """Looks at the folders that the background job had to stay out of, and at workspace files that were unreadable."""
    unseen = attribution.unseen_workspaces()
    for known in list(attribution.projects.recorded.values()):
        is_incomplete = known.id in unseen or (attribution.exclusions and has_unknown_roots(known))
        if is_incomplete and known.path and not known.host and not local_folders.is_avoided(known.path):
            with archive.transaction():
                if known.id in unseen:
                    unseen.remove(known.id)
                    archive.meta.unseen_workspaces = json.dumps(unseen)
                described = workspaces.describe(known.id, known.path, multi_root=known.kind == "multi-root")
                attribution.add_workspace(described or known)
