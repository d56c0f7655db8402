function Get-BridgeRequirement {
    # The lines of requirements.txt that the workers need, or those that they can do without.
    [CmdletBinding()]
    [OutputType([string])]
    param([switch] $Optional)
    [IO.File]::ReadAllLines([IO.Path]::Combine($script:ModuleRoot, 'python', 'requirements.txt')) |
        Where-Object { ($_ -like 'markdown-it-py*') -eq $Optional.IsPresent }
}

function Get-BridgeUnmetRequirement {
    # The requirements that an interpreter does not satisfy. One that does not run satisfies none.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Python, [switch] $Optional)
    $probe = 'import sys; from importlib.metadata import distributions; ' +
    '[print(name, package.version) for name in sys.argv[1:] for package in distributions(name=name)]'
    $requirements = @(Get-BridgeRequirement -Optional:$Optional)
    $answer = (Invoke-BridgeProgram $Python (@('-E', '-c', $probe) + ($requirements -replace '>=.*'))).Output
    foreach ($line in $requirements) {
        $name, $lowest, $nextMajor = $line -split '>=|,<'
        $version = if ($answer -match "(?m)^$name (\d+\.\d+)") { [version]$Matches[1] }
        if (-not $version -or $version -lt [version]$lowest -or $version.Major -ge [int]$nextMajor) { $line }
    }
}

function Test-BridgeEnvironment {
    # Whether the packages have the right versions and can be imported. A virus scanner may have taken some of their files.
    [CmdletBinding()]
    [OutputType([bool])]
    param([Parameter(Mandatory)] [string] $Python)
    -not (Get-BridgeUnmetRequirement $Python) -and (Invoke-BridgeProgram $Python '-E', '-c', 'import click, mcp').ExitCode -eq 0
}

function Select-BridgeInterpreter {
    # Path is the interpreter that the workers will run on. Base is the one to make it from, if it is a private one.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([string] $Named, [Parameter(Mandatory)] [hashtable] $Record)
    $current = Get-BridgeRuntimePython
    $base = $null
    if ($Named) {
        $base = Get-BridgePythonInfo (Resolve-BridgeProgram $Named)
        if (-not $base) { return @{ Missing = "'$Named' is not Python 3.10 or later. Give -Python the path of an interpreter that is." } }
        if (-not (Get-BridgeUnmetRequirement $base.Path)) {
            return @{ Path = $base.Path; Base = $(if ($base.Path -eq $current) { $Record.BasePython }); IsNew = $false }
        }
    }
    if ($current -and (-not $base -or $base.Path -eq $Record.BasePython) -and (Test-BridgeEnvironment $current)) {
        return @{ Path = $current; Base = $Record.BasePython; IsNew = $false }
    }
    if (-not $base) {
        foreach ($candidate in @($Record.BasePython) + @(Get-BridgePythonCandidate) | Where-Object { $_ }) {
            $info = Get-BridgePythonInfo $candidate
            if ($info) { $base = $info }
            if ($info -and $info.HasVenv) { break }
        }
    }
    if (-not $base) {
        $fix = if (Test-BridgeWindows) { "Run 'winget install Python.Python.3.13' and open a new terminal" } else { 'Install one' }
        return @{ Missing = "No Python 3.10 or later was found. $fix, or name one with -Python." }
    }
    if (-not $base.HasVenv) {
        return @{ Missing = "$($base.Path) cannot make a virtual environment. Run 'sudo apt install python3-venv', or name another with -Python." }
    }
    # A new name each time: Windows cannot replace the files of an environment that a running server has loaded.
    $number = 1
    while ([IO.Directory]::Exists((Get-BridgeRuntimePath "venv-$number"))) { $number++ }
    $inside = if (Test-BridgeWindows) { 'Scripts', 'python.exe' } else { 'bin', 'python' }
    @{ Path = Get-BridgeRuntimePath (@("venv-$number") + $inside); Base = $base.Path; IsNew = $true }
}

function Get-BridgeWindowlessPython {
    # The interpreter for the task. On Windows, python.exe would open a console window at every run.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Python)
    if (Test-BridgeWindows) { [IO.Path]::Combine([IO.Path]::GetDirectoryName($Python), 'pythonw.exe') } else { $Python }
}

function Get-BridgeMissingPrerequisite {
    # One sentence for each thing that stands in the way, with its fix.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [hashtable] $Interpreter, [string] $Scheduler, [switch] $NeedTask, [switch] $NeedClaude, [hashtable[]] $Wsl = @())
    $paths = @(Get-BridgeHome)
    if ($Interpreter.ContainsKey('Missing')) { $Interpreter.Missing }
    else {
        $paths += $Interpreter.Path
        $windowless = Get-BridgeWindowlessPython $(if ($Interpreter.IsNew) { $Interpreter.Base } else { $Interpreter.Path })
        if ($NeedTask -and -not [IO.File]::Exists($windowless)) {
            "$windowless is missing, so the task would open a window at every run. Name another Python with -Python, or pass -NoTask."
        }
    }
    if ((Compare-BridgeWorkerVersion) -gt 0) {
        "Release $(Get-BridgeWorkerVersion) is installed, which is newer than this module. Update the module, or first run Uninstall-CursorBridge -KeepData."
    }
    if ($NeedClaude -and -not (Find-BridgeClaude)) {
        "Claude Code was not found. Run 'npm install -g @anthropic-ai/claude-code', or pass -NoClaude."
    }
    foreach ($claude in $Wsl | Where-Object { -not $_.Command }) {
        "Claude Code was not found in the WSL distribution $($claude.Name). Install it there."
    }
    if ($NeedTask -and -not $Scheduler) {
        'There is neither a systemd user session nor cron. Install cron, or pass -NoTask.'
    }
    foreach ($path in $paths) {
        # Task Scheduler expands %NAME% and Claude expands ${NAME}, and neither has a way to escape it.
        $expands = $NeedTask -and $Scheduler -eq 'TaskScheduler' -and [Environment]::ExpandEnvironmentVariables($path) -cne $path
        if ($expands -or $path -match '\p{Cc}|\$\{\w+(:-.*)?\}') {
            return "'$path' holds a control character or what would be read as a variable. Choose another with CURSOR_BRIDGE_HOME or -Python."
        }
    }
}
