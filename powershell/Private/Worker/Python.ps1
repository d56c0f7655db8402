# The search starts several interpreters, so its result is kept for as long as PATH stays the same.
$script:PythonByPath = @{}

function Get-BridgePythonCandidate {
    [CmdletBinding()]
    [OutputType([string])]
    param()
    $names = if (Test-BridgeWindows) { 'py.exe', 'python.exe', 'python3.exe' } else { 'python3', 'python' }
    foreach ($name in $names) {
        Get-Command -Name $name -CommandType Application -All -ErrorAction Ignore | ForEach-Object { $_.Path }
    }
}

function Get-BridgePythonInfo {
    # Runs the candidate, since the Microsoft Store's python.exe may be a stub. Gives nothing unless it is 3.10 or later.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [string] $Path)
    $probe = 'import sys, json; from importlib.util import find_spec; assert sys.version_info >= (3, 10); ' +
    'print(json.dumps(dict(Path=sys.executable, Version=sys.version.split()[0], ' +
    'HasClick=bool(find_spec("click")), HasVenv=bool(find_spec("ensurepip")))))'
    $result = Invoke-BridgeProgram $Path '-c', $probe -Environment @{ PYTHON_MANAGER_AUTOMATIC_INSTALL = 'false' } -TimeoutSeconds 30
    if ($result.ExitCode -eq 0 -and $result.Output -match '(?m)^\{.*\}') { ConvertFrom-Json -InputObject $Matches[0] }
}

function Read-BridgePythonChoice {
    # The path of the interpreter that Install-CursorBridge chose, or nothing.
    [CmdletBinding()]
    [OutputType([string])]
    param()
    $pointer = [IO.Path]::Combine((Get-BridgeHome), 'runtime', 'python.txt')
    if ([IO.File]::Exists($pointer)) { [IO.File]::ReadAllText($pointer).Trim() }
}

function Get-BridgeRuntimePython {
    # The interpreter that Install-CursorBridge chose, if it is still there.
    [CmdletBinding()]
    [OutputType([string])]
    param()
    $path = Read-BridgePythonChoice
    if ([IO.File]::Exists($path)) { $path }
}

function Test-BridgeQueryPython {
    # Whether an interpreter starts and has click. An environment outlives the Python that it was made from.
    [CmdletBinding()]
    [OutputType([bool])]
    param([Parameter(Mandatory)] [string] $Path)
    $python = Get-BridgePythonInfo $Path
    $python -and $python.HasClick
}

function Find-BridgePython {
    # An interpreter that can run queries. Throws an error record that names the command to run.
    [CmdletBinding()]
    [OutputType([string])]
    param()
    if ($env:CURSOR_BRIDGE_PYTHON) { return Resolve-BridgeProgram $env:CURSOR_BRIDGE_PYTHON }
    $installed = Get-BridgeRuntimePython
    if ($installed -and (Test-BridgeQueryPython $installed)) { return $installed }
    $known = $script:PythonByPath["$env:PATH"]
    if ($known -and [IO.File]::Exists($known)) { return $known }

    $withoutClick = $null
    foreach ($candidate in Get-BridgePythonCandidate) {
        $python = Get-BridgePythonInfo $candidate
        if ($python -and $python.HasClick) { return ($script:PythonByPath["$env:PATH"] = $python.Path) }
        if ($python -and -not $withoutClick) { $withoutClick = $python.Path }
    }
    if ($withoutClick) { throw (New-BridgeClickError $withoutClick) }
    $fix = if (Test-BridgeWindows) { 'winget install Python.Python.3.13' } else { 'conda install -c conda-forge python click' }
    throw (New-BridgeError PythonNotFound -Category NotInstalled -Message (
            "No Python 3.10 or later was found. Run '$fix' and then 'Install-CursorBridge', or set CURSOR_BRIDGE_PYTHON."))
}

function Resolve-BridgeProgram {
    # A bare name is looked up on PATH; anything else is a path from the current location.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Name)
    $Name = $Name.Trim().Trim('"')
    if ($Name -match '[\\/]') { return Resolve-BridgePath $Name }
    $found = @(Get-Command -Name $Name -CommandType Application -ErrorAction Ignore)
    if ($found) { $found[0].Path } else { $Name }
}

function New-BridgeClickError {
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'Only builds an object.')]
    [CmdletBinding()]
    [OutputType([Management.Automation.ErrorRecord])]
    param([Parameter(Mandatory)] [string] $Python)
    $literal = [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($Python)
    New-BridgeError ClickNotFound -Category NotInstalled -Target $Python -Message (
        "Python lacks the 'click' package. Run Install-CursorBridge, or: & '$literal' -m pip install click")
}
