"""Where Claude Code and Claude Desktop keep their configuration."""

import os
import sys
from pathlib import Path

from .. import local_folders

_DESKTOP_FILE = "claude_desktop_config.json"


def server_files(here: Path) -> list[Path]:
    """The files that can hold Claude Code's user and local servers. It reads the first."""
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    current = (here / moved if moved else Path.home()) / ".claude.json"
    legacy = user_settings_file(here).with_name(".config.json")
    return [legacy, current] if os.path.exists(legacy) else [current]  # noqa: PTH110 - never raises


def user_settings_file(here: Path) -> Path:
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    return (here / moved if moved else Path.home() / ".claude") / "settings.json"


def local_settings_file(project: Path) -> Path:
    return project / ".claude" / "settings.local.json"


def settings_files(here: Path) -> list[Path]:
    """The settings that a session started in this folder reads. An earlier file overrules a later one."""
    projects = [here] if sys.platform == "win32" else [project_root(here), here]
    local = dict.fromkeys(map(local_settings_file, projects))
    return [*local, here / ".claude" / "settings.json", user_settings_file(here)]


def project_root(folder: Path) -> Path:
    """The folder under which Claude Code files local servers: the repository's main checkout, if there is one."""
    root = local_folders.checkout_root(folder)
    return Path(local_folders.main_checkout(str(root)) or root).resolve() if root else folder


def project_keys(folder: str) -> list[str]:
    """A project's possible keys in .claude.json: a terminal writes ``C:/`` and the editor's extension ``c:/``."""
    if folder[1:2] != ":":
        return [folder]
    return [folder[0].upper() + folder[1:], folder[0].lower() + folder[1:]]


def desktop_config_file(platform: str) -> Path:
    """The file that Claude Desktop reads. On Windows, each newer kind of install ignores the file of the older."""
    name = f"Claude/{_DESKTOP_FILE}"
    if platform == "darwin":
        return Path.home() / "Library/Application Support" / name
    if platform != "win32":
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / name
    classic = Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming") / name
    local = Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData/Local")
    migrated = sorted(local.glob(f"Claude-Data/*/{_DESKTOP_FILE}"))
    packages = [*sorted(local.glob("Packages/AnthropicPBC.Claude_*")), *sorted(local.glob("Packages/Claude_*"))]
    packaged = [package / "LocalCache/Roaming" / name for package in packages]
    return next((path for path in (*migrated, *packaged, classic) if path.exists()), (*packaged, classic)[0])
