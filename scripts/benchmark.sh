#!/usr/bin/env bash
# Sets up the tools from conda-forge and runs the benchmark. Takes the arguments of benchmark.py.
set -euo pipefail
source "$(dirname "$0")/tools.sh"

use_conda_tools mcp
# No exec: Python would inherit this shell's past children, and report the installer's peak memory as the import's.
python "$project_root/scripts/benchmark.py" "$@"
