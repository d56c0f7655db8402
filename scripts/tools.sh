# Sourced by the shell scripts beside it, for machines that have no PowerShell yet. Everything goes into .tools/.

project_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The oldest Python that is supported, on which the demo and the whole of the tests run.
oldest_python=3.10
# What pytest needs on every Python. mcp asks pip for cryptography, which conda-forge's mcp leaves out.
pytest_packages=(cryptography pip hatchling pytest pytest-xdist)

# ensure_conda_packages PREFIX PACKAGE...: creates the environment or adds to it, unless it has them all already.
ensure_conda_packages() {
    local prefix=$1 installed=$1/requested.txt action=create conda log
    shift
    if [ -f "$installed" ]; then
        [ -z "$(printf '%s\n' "$@" | grep -Fxv -f "$installed")" ] && return
        action=install
    fi
    conda=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "This needs micromamba, mamba or conda. With PowerShell and Python at hand, run the .ps1 script instead." >&2
        return 1
    }
    echo "Installing into $prefix: $*" >&2
    # What an interrupted attempt left would make every later one fail.
    [ $action = install ] || rm -rf "$prefix"
    # Not --quiet, which hides the reason for a failure too.
    log=$("$conda" "$action" --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" 2>&1) || {
        echo "$log" >&2
        return 1
    }
    printf '%s\n' "$@" >>"$installed"
}

# use_python VERSION [PACKAGE...]: makes that Python, with click, markdown-it-py and these packages, the one that runs next.
use_python() {
    local prefix=$project_root/.tools/python-$1
    ensure_conda_packages "$prefix" "python=$1" click markdown-it-py "${@:2}" || return
    export PATH="$prefix/bin:$PATH" CURSOR_BRIDGE_PYTHON="$prefix/bin/python"
}

use_powershell() {
    ensure_conda_packages "$project_root/.tools/powershell" powershell || return
    export PATH="$project_root/.tools/powershell/bin:$PATH"
}
