"""Bringing what is stored in line with settings, masking rules or readers that have changed since the last sync."""

from __future__ import annotations

import json

from .. import masking
from ..archive import remask, sync_state
from ..archive.attribution import Attribution
from ..archive.connection import Archive
from ..cursor import READER_VERSION
from ..home.settings import Settings


def conform(archive: Archive, attribution: Attribution, settings: Settings) -> None:
    meta, exclusions = archive.meta, json.dumps(settings.exclude_workspaces)
    is_switched = meta.is_masked != settings.redact
    has_better_masking = settings.redact and meta.masking_version < masking.VERSION
    if not (is_switched or has_better_masking or meta.exclusions != exclusions or meta.reader_version < READER_VERSION):
        return
    if settings.redact and (is_switched or has_better_masking):
        remask.mask_everything(archive)
    with archive.transaction():
        sync_state.survey_everything_again(archive, parse_again=is_switched or has_better_masking)
        meta.reader_version = max(meta.reader_version, READER_VERSION)
        meta.masking_version = max(meta.masking_version, masking.VERSION)
        meta.is_masked, meta.exclusions, meta.needs_attribution = settings.redact, exclusions, True
    # Hides newly excluded chats even if this sync gets no further.
    attribution.attribute_all()
