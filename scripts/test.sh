#!/usr/bin/env bash
# Sets up the tools from conda-forge and runs the checks. Takes the arguments of test.ps1.
set -euo pipefail
source "$(dirname "$0")/tools.sh"

# mcp asks pip for cryptography, which conda-forge's mcp leaves out; the test of the private environment packs it.
packages=(mcp cryptography pip uv hatchling pytest pytest-xdist ruff mypy)
command -v npm >/dev/null || packages+=(nodejs)
use_conda_tools "${packages[@]}"
exec pwsh -NoProfile -NonInteractive -File "$project_root/scripts/test.ps1" "$@"
