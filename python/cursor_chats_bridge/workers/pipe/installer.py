"""The operations of Install-CursorBridge and its sibling cmdlets. None of them opens the archive."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ...claude_config.editor import edit_registration
from ...claude_config.registrations import registrations
from ...errors import BridgeError, reason
from ...home import deployment


def deploy_workers(*, folder: str, backup_folder: str) -> Iterable[object]:
    try:
        deployment.deploy(Path(folder), Path(backup_folder))
    except OSError as error:
        message = f"{folder} could not be replaced: {reason(error)}. Quit Claude and run the command again."
        raise BridgeError("FileInUse", message, "ResourceBusy") from error
    return ()


OPERATIONS: dict[str, Callable[..., Iterable[object]]] = {
    "deploy_workers": deploy_workers,
    "registrations": registrations,
    "edit_registration": edit_registration,
}
