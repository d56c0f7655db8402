#!/usr/bin/env bash
# Sets up PowerShell and Python from conda-forge and shows what happened in Cursor. Takes the arguments of demo.ps1.
set -euo pipefail
source "$(dirname "$0")/tools.sh"

use_powershell
use_python "$oldest_python"
exec pwsh -NoProfile -NonInteractive -File "$project_root/scripts/demo.ps1" "$@"
