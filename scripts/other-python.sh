#!/usr/bin/env bash
# other-python.sh VERSION ARGUMENT...: runs that Python from conda-forge, with what pytest needs. Started by test.ps1.
set -euo pipefail
source "$(dirname "$0")/tools.sh"

prefix=$project_root/.tools/python-$1
ensure_conda_packages "$prefix" "python=$1" click markdown-it-py 'mcp>=1.28' uv "${pytest_packages[@]}"
shift
export PATH="$prefix/bin:$PATH" CURSOR_BRIDGE_PYTHON="$prefix/bin/python"
exec bash "$project_root/scripts/unprivileged.sh" "$CURSOR_BRIDGE_PYTHON" "$@"
