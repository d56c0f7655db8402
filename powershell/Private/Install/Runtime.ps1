# The task and Claude run a copy of the workers in the home folder, because a module's own folder changes with its version.

function Get-BridgeWorkerCommand {
    # Up to the name of the worker. -E keeps a project's PYTHONPATH and PYTHONHOME away from the server.
    [CmdletBinding()]
    [OutputType([string[]], [object[]])]
    param([Parameter(Mandatory)] [string] $Python)
    $Python, '-E', (Get-BridgeRuntimePath 'python', 'run_worker.py'), '--home', (Get-BridgeHome)
}

function Get-BridgeWorkerFile {
    # Paths relative to the folder, without what Python has cached there.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Folder)
    if (-not [IO.Directory]::Exists($Folder)) { return }
    [IO.Directory]::GetFiles($Folder, '*', 'AllDirectories') | ForEach-Object { $_.Substring($Folder.Length + 1) } |
        Where-Object { $_ -notmatch '__pycache__' } | Sort-Object
}

function Test-BridgeWorkerCopy {
    # Whether the deployed workers are this module's.
    [CmdletBinding()]
    [OutputType([bool])]
    param()
    $source, $copy = [IO.Path]::Combine($script:ModuleRoot, 'python'), (Get-BridgeRuntimePath 'python')
    $files = @(Get-BridgeWorkerFile $source)
    if ("$files" -cne "$(Get-BridgeWorkerFile $copy)") { return $false }
    -not @($files | Where-Object {
            -not [IO.File]::ReadAllText([IO.Path]::Combine($source, $_)).Equals([IO.File]::ReadAllText([IO.Path]::Combine($copy, $_)))
        })
}

function Get-BridgeRuntimeStep {
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Interpreter)
    $bridgeHome = Get-BridgeHome
    if (-not (Test-BridgePrivateFolder $bridgeHome)) {
        New-BridgeStep 'Make a folder that only you can read' $bridgeHome -Data $bridgeHome -Apply { Protect-BridgeFolder $args[0] } -Undo {
            Remove-BridgeEmptyHome
        }
    }
    if ($Interpreter.IsNew) {
        $folder = [IO.Path]::GetDirectoryName([IO.Path]::GetDirectoryName($Interpreter.Path))
        New-BridgeStep 'Install mcp and click in a private Python environment' $folder -Data ($Interpreter + @{ Folder = $folder }) -Apply {
            Install-BridgeVenv -Base $args[0].Base -Folder $args[0].Folder -Python $args[0].Path
        } -Undo { Remove-BridgePath $args[0].Folder }
    }
    if (-not (Test-BridgeWorkerCopy)) {
        New-BridgeStep 'Deploy the workers' (Get-BridgeRuntimePath 'python') -Data @{ IsSwapped = $false } -Apply {
            Copy-BridgeWorker $args[0]
        } -Undo { Restore-BridgeWorker $args[0] }
    }
    $current = Get-BridgeRuntimePython
    if ($current -cne $Interpreter.Path) {
        $choice = @{ File = Get-BridgeRuntimePath 'python.txt'; New = $Interpreter.Path; Old = $current }
        New-BridgeStep 'Run the workers on this Python' $Interpreter.Path -Data $choice -Apply {
            [IO.File]::WriteAllText($args[0].File, $args[0].New)
        } -Undo {
            if ($args[0].Old) { [IO.File]::WriteAllText($args[0].File, $args[0].Old) } else { Remove-BridgePath $args[0].File }
        }
    }
}

function Install-BridgeVenv {
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string] $Base, [Parameter(Mandatory)] [string] $Folder, [Parameter(Mandatory)] [string] $Python)
    $made = Invoke-BridgeProgram $Base '-E', '-X', 'utf8', '-m', 'venv', $Folder -TimeoutSeconds 600
    if ($made.ExitCode) {
        throw (New-BridgeError VenvFailed -Target $Base -Message (
                "$Base could not make a virtual environment: $("$($made.Error) $($made.Output)".Trim()) Name another with -Python."))
    }
    $requirements = [IO.Path]::Combine($script:ModuleRoot, 'python', 'requirements.txt')
    $pip = '-E', '-X', 'utf8', '-m', 'pip', 'install', '--no-input', '--disable-pip-version-check', '--requirement', $requirements
    # A pip.ini that says "user = true" would make pip refuse a virtual environment.
    $result = Invoke-BridgeProgram $Python $pip -Environment @{ PIP_USER = '0' } -TimeoutSeconds 1800
    if ($result.ExitCode -eq 0) { return }
    $reason = @($result.Error.Trim() -split '\r?\n')[-1]
    $cause = if ($result.Error -match 'from versions: none|Retrying') { 'pip could not reach a package index that has mcp and click' } else { 'pip failed' }
    throw (New-BridgeError PipFailed -Category ResourceUnavailable -Target $Python -Message (
            "$cause ($reason). Set HTTPS_PROXY, PIP_INDEX_URL or PIP_FIND_LINKS, or pass -Python an interpreter " +
            "that already has $([IO.File]::ReadAllLines($requirements) -join ' and '): that needs no network."))
}

function Copy-BridgeWorker {
    # Copies beside the old workers and then swaps, so that a poll never meets half of each.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [hashtable] $Progress)
    $source, $live = [IO.Path]::Combine($script:ModuleRoot, 'python'), (Get-BridgeRuntimePath 'python')
    Remove-BridgePath "$live.new", "$live.old"
    foreach ($file in Get-BridgeWorkerFile $source) {
        $target = [IO.Path]::Combine("$live.new", $file)
        $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($target))
        # Not File.Copy, which would carry over a read-only flag.
        [IO.File]::WriteAllBytes($target, [IO.File]::ReadAllBytes([IO.Path]::Combine($source, $file)))
    }
    if ([IO.Directory]::Exists($live)) { [IO.Directory]::Move($live, "$live.old") }
    $Progress.IsSwapped = $true
    [IO.Directory]::Move("$live.new", $live)
}

function Restore-BridgeWorker {
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [hashtable] $Progress)
    $live = Get-BridgeRuntimePath 'python'
    Remove-BridgePath "$live.new"
    if (-not $Progress.IsSwapped) { return }
    Remove-BridgePath $live
    if ([IO.Directory]::Exists("$live.old")) { [IO.Directory]::Move("$live.old", $live) }
}

function Clear-BridgeOldRuntime {
    # Once an install has succeeded, deletes what was kept in order to take it back.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [AllowEmptyString()] [string[]] $InUse)
    foreach ($folder in [IO.Directory]::GetDirectories((Get-BridgeRuntimePath))) {
        $name = [IO.Path]::GetFileName($folder)
        $isInUse = $InUse | Where-Object { $_.StartsWith($folder + [IO.Path]::DirectorySeparatorChar, 'OrdinalIgnoreCase') }
        if ($isInUse -or $name -notmatch '^(python\.old|venv-\d+)$') { continue }
        try { Remove-BridgePath $folder }
        catch { Write-Verbose "$folder is still in use; the next install removes it." }
    }
}
