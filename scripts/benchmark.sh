#!/usr/bin/env bash
# Sets up the tools from conda-forge and runs the benchmark. Takes the arguments of benchmark.py.
set -euo pipefail
source "$(dirname "$0")/tools.sh"

use_powershell
use_python 3.11 'mcp>=1.28'
# No exec: Python would inherit this shell's past children, and report the installer's peak memory as the import's.
python "$project_root/scripts/benchmark.py" "$@"
