# Sourced by the shell scripts beside it, for machines that have no PowerShell yet. Everything goes into .tools/.

project_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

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

# use_conda_tools [PACKAGE...]: puts pwsh, a Python with click and markdown-it-py, and these packages in reach of what runs next.
use_conda_tools() {
    local prefix=$project_root/.tools/conda
    ensure_conda_packages "$prefix" powershell python=3.11 click markdown-it-py "$@" || return
    export PATH="$prefix/bin:$PATH" CURSOR_BRIDGE_PYTHON="$prefix/bin/python"
}
