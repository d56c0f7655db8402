# Claude Code in WSL starts our Windows Python through WSL's interop, since SQLite cannot share a live database with WSL.

function ConvertTo-BridgeShellLine {
    # A command as one line for sh.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [AllowEmptyString()] [string[]] $Command)
    ($Command | ForEach-Object { "'" + $_.Replace("'", "'\''") + "'" }) -join ' '
}

function Invoke-BridgeWsl {
    # Runs lines of sh in a distribution, as its default user, and gives what they print.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Distribution, [Parameter(Mandatory)] [string[]] $Line)
    # On standard input, the script passes no quoting. Its empty first line takes the BOM that .NET Framework may add.
    $script = (@('', 'set -e', 'cd') + $Line + '') -join "`n"
    $arguments = '--distribution', $Distribution, '--exec', 'sh'
    $result = Invoke-BridgeProgram (Resolve-BridgeProgram wsl.exe) $arguments -InputText $script -Environment @{ WSL_UTF8 = '1' }
    if ($result.ExitCode -eq 0) { return $result.Output }
    # A wsl.exe from before WSL_UTF8 writes its own errors as UTF-16.
    $reason = "$($result.Error) $($result.Output)".Replace("`0", '').Trim()
    throw (New-BridgeError WslFailed "A command in the WSL distribution $Distribution failed: $reason" -Target $Distribution)
}

function Get-BridgeWslClaude {
    # Claude Code in a distribution: its files as Windows paths, the Command that runs it, and its path to our Python.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([Parameter(Mandatory)] [string] $Distribution, [string] $Python)
    if ($env:WSL_DISTRO_NAME -and -not (Test-BridgeWindows)) { throw (New-BridgeError WslFailed 'This PowerShell runs inside WSL.') }
    $output = Invoke-BridgeWsl $Distribution @(
        # Only the user's own shell knows the PATH of nvm and the like, and CLAUDE_CONFIG_DIR.
        'variables=$("${SHELL:-sh}" -l -i -c env </dev/null 2>/dev/null) || true'
        'variable() { printf "%s\n" "$variables" | sed -n "s/^$1=//p"; }'
        'moved=$(variable CLAUDE_CONFIG_DIR)'
        # WSL appends Windows' PATH, whose claude would edit Windows' files.
        'path=$(printf %s "$(variable PATH):$HOME/.local/bin:$PATH" | tr : "\n" | grep -v -e ^/mnt/ -e "^$" | tr "\n" :)'
        'claude=$(PATH=${path%:} command -v claude) || true'
        'printf "%s\n" "${path%:}" "$claude" "$moved" "$(wslpath -w "${moved:-$HOME}")"'
        if ($Python) { ConvertTo-BridgeShellLine 'wslpath', '-u', $Python }
    )
    $path, $claude, $moved, $folder, $linuxPython = $output.Split("`n")[0..4]
    @{
        Name         = $Distribution
        Command      = @(if ($claude) { 'env', "PATH=$path"; if ($moved) { "CLAUDE_CONFIG_DIR=$moved" }; $claude })
        ServerFile   = [IO.Path]::Combine($folder, '.claude.json')
        SettingsFile = [IO.Path]::Combine($folder, $(if ($moved) { '' } else { '.claude' }), 'settings.json')
        Python       = $linuxPython
    }
}

function Find-BridgeWslClaude {
    # Claude Code in each of these distributions. One that cannot be reached, having been deleted perhaps, gets a warning.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([string[]] $Distribution = @())
    foreach ($name in $Distribution) {
        try { Get-BridgeWslClaude $name }
        catch { Write-Warning "Claude Code in $name was left as it is. $_" }
    }
}

function Assert-BridgeWslServer {
    # Checks that the distribution can start the server, which it cannot while interop is turned off.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [hashtable] $Wsl)
    try { Assert-BridgeServer $Wsl.Python -Through (Resolve-BridgeProgram wsl.exe), '--distribution', $Wsl.Name, '--exec' }
    catch { throw (New-BridgeError ServerFailed "$("$_".TrimEnd('. ')). Check that /etc/wsl.conf in $($Wsl.Name) leaves interop and automount on.") }
}
