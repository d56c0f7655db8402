"""Finding the tool calls that touched files in other ways than by editing them."""

from __future__ import annotations

from collections.abc import Sequence

from .connection import Archive, number_list
from .selection import EditedPath, Selection


def read_paths(archive: Archive, selection: Selection) -> list[EditedPath]:
    """The path of each selected read that did not fail."""
    where, parameters = selection.where()
    sql = f"""SELECT id, chat, path FROM messages m
              WHERE action = 'read' AND status = 'completed' AND path IS NOT NULL AND {where}"""
    return [EditedPath(*row) for row in archive.rows(sql, *parameters)]


def commands_containing(archive: Archive, selection: Selection, words: Sequence[str]) -> list[tuple[int, str]]:
    """The id and text of each selected command that holds one of the words, whatever their ASCII letter case."""
    where, parameters = selection.where()
    holds_a_word = " OR ".join(["instr(lower(command), lower(?))"] * len(words))
    sql = f"SELECT id, command FROM messages m WHERE action = 'command' AND ({holds_a_word}) AND {where}"
    return archive.rows(sql, *words, *parameters)


def moves_by_patch(archive: Archive, selection: Selection) -> list[tuple[int, str]]:
    """The files that a patch moved: the id of the old file's deletion, and the new path."""
    where, parameters = selection.where()
    deletions = f"""SELECT id, chat, record FROM messages m WHERE action IN ('edit', 'delete') AND action = 'delete'
                    AND part != '' AND status IN ('completed', 'unknown') AND {where}"""
    sql = f"""SELECT old.id, new.path FROM ({deletions}) old
              JOIN messages new ON new.id = old.id - 1 AND new.chat = old.chat AND new.record = old.record
              WHERE new.creates_file AND new.path IS NOT NULL AND instr(new.output, '*** Move to: ')"""
    return archive.rows(sql, *parameters)


def in_order(archive: Archive, ids: Sequence[int]) -> list[int]:
    """These messages' ids, oldest first."""
    return archive.column(
        f"SELECT id FROM messages WHERE id IN {number_list(ids)} ORDER BY sort_time, chat, position, id"
    )
