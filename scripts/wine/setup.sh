# Sourced by wine.sh: conda-forge's Windows builds, and a scratch Wine prefix that stands for a Japanese Windows.

wine_files=$project_root/scripts/wine
windows=$project_root/.tools/windows-3.14

on_drive_z() { printf 'Z:%s' "${1//\//\\}"; }

require_wine_programs() {
    local program
    for program in wine wineserver script ld localedef; do
        command -v $program >/dev/null && continue
        echo "The Wine lanes need '$program' (Debian: wine, wine64, bsdutils, binutils, locales)." >&2
        return 1
    done
}

# Puts PowerShell, and a Python with mcp and pytest, into $windows.
ensure_windows_tools() {
    local packages=$windows/Lib/site-packages
    # conda-forge's mcp cannot be solved for Windows from Linux. It is pure Python, so the Linux copy is used.
    local needed_by_mcp=(anyio httpx httpx-sse jsonschema opentelemetry-api pydantic pydantic-settings pyjwt
        python-multipart pywin32 sse-starlette uvicorn)
    ensure_conda_packages "$windows" --platform=win-64 powershell python=3.14 click colorama markdown-it-py \
        "${pytest_packages[@]}" "${needed_by_mcp[@]}"
    if [ ! -d "$packages/mcp" ]; then
        (use_python "$oldest_python" 'mcp>=1.28')
        cp -R "$project_root/.tools/python-$oldest_python/lib/python$oldest_python"/site-packages/mcp{,-*.dist-info} "$packages/"
    fi
    # Linked from Linux, pure-Python packages land where Windows Python does not look.
    if [ -d "$windows/lib/python3.14/site-packages" ]; then
        cp -R "$windows/lib/python3.14/site-packages/." "$packages/"
        rm -r "$windows/lib"
    fi
    # Beside the standard library, so that virtual environments get it too.
    cp "$wine_files/sitecustomize.py" "$windows/Lib/"
}

# in_wine [NAME=VALUE...] COMMAND...: runs a command in an emptied environment that points at the scratch prefix.
in_wine() {
    # Wine takes the user's name from USER, and code page 932 from LANG.
    env -i HOME="$scratch" PATH="$PATH" USER=山田太郎 LANG=ja_JP.UTF-8 LOCPATH="$scratch/locales" TERM=dumb NO_COLOR=1 \
        WINEPREFIX="$scratch/prefix" WINEDEBUG=-all WINEDLLOVERRIDES=mshtml= DOTNET_EnableWriteXorExecute=0 \
        DOTNET_TieredPGO=0 DOTNET_TC_CallCountThreshold=1000 \
        WINEPATH="$(on_drive_z "$windows");$(on_drive_z "$windows/Library/bin")" POWERSHELL_TELEMETRY_OPTOUT=1 \
        CURSOR_BRIDGE_PYTHON="$(on_drive_z "$windows/python.exe")" "$@"
}

# Makes the prefix in a new folder, $scratch, which is removed when the script ends.
start_wine() {
    scratch=$(mktemp -d)
    trap 'in_wine wineserver -k || true; in_wine wineserver -w; rm -rf "$scratch"' EXIT
    mkdir "$scratch/locales"
    localedef --inputfile ja_JP --charmap UTF-8 "$scratch/locales/ja_JP.UTF-8"
    in_wine wine wineboot -i >/dev/null 2>&1
    in_wine wine winecfg -v win10 >/dev/null 2>&1
    # Started on demand, the task service races with Wine's other services, and schtasks fails without a word.
    in_wine wine reg add 'HKLM\System\CurrentControlSet\Services\Schedule' /v Start /t REG_DWORD /d 2 /f >/dev/null 2>&1
    local library=$scratch/prefix/drive_c/windows/system32/bcryptprimitives.dll
    [ -f "$library" ] || ld -m i386pep --shared -e 0 -o "$library" "$wine_files/bcryptprimitives.def"
    # Given a locale that it cannot load, Wine would go on in English.
    in_wine wine "$windows/python.exe" -c 'import locale, os
assert locale.getencoding() == "cp932" and not os.environ["USERPROFILE"].isascii(), "Wine is not set to Japanese."' \
        </dev/null 2>&1 | cat
    # The next program starts Wine's services anew.
    in_wine wineserver -w
}
