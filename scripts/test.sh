#!/usr/bin/env bash
# Sets up the tools from conda-forge and runs every check. Takes the arguments of test.ps1.
set -euo pipefail
source "$(dirname "$0")/tools.sh"

packages=(mcp pip pytest pytest-xdist ruff mypy)
command -v npm >/dev/null || packages+=(nodejs)
use_conda_tools "${packages[@]}"
exec pwsh -NoProfile -NonInteractive -File "$project_root/scripts/test.ps1" "$@"
