#!/usr/bin/env bash
# Sets up the tools from conda-forge and runs the checks. Takes the arguments of test.ps1.
set -euo pipefail
source "$(dirname "$0")/tools.sh"

packages=('mcp>=1.28' uv ruff mypy "${pytest_packages[@]}")
command -v npm >/dev/null || packages+=(nodejs)
# Without cached bytecode, every run of pytest and its workers compiles the tests again.
unset PYTHONDONTWRITEBYTECODE
use_powershell
use_python "$oldest_python" "${packages[@]}"
exec pwsh -NoProfile -NonInteractive -File "$project_root/scripts/test.ps1" "$@"
