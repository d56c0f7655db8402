#!/usr/bin/env bash
# other-python.sh VERSION ARGUMENT...: runs that Python from conda-forge, with what pytest needs. Started by test.ps1.
set -euo pipefail
source "$(dirname "$0")/tools.sh"

use_python "$1" 'mcp>=1.28' uv "${pytest_packages[@]}"
exec bash "$project_root/scripts/unprivileged.sh" "$CURSOR_BRIDGE_PYTHON" "${@:2}"
