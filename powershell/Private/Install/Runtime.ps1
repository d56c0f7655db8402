# The task and Claude run a copy of the workers in the home folder, because a module's own folder changes with its version.

function Get-BridgeWorkerCommand {
    # The command of the deployed workers, without the subcommand. -E keeps a project's PYTHONPATH and PYTHONHOME away from the server.
    [CmdletBinding()]
    [OutputType([string[]], [object[]])]
    param([Parameter(Mandatory)] [string] $Python)
    $Python, '-E', (Get-BridgeRuntimePath 'python', 'run_worker.py'), '--home', (Get-BridgeHome)
}

function Get-BridgeWorkerFile {
    # The relative paths of a folder's files, without Python's caches.
    [CmdletBinding()]
    [OutputType([string[]], [object[]])]
    param([Parameter(Mandatory)] [string] $Folder)
    if (-not [IO.Directory]::Exists($Folder)) { return }
    [IO.Directory]::GetFiles($Folder, '*', 'AllDirectories') -replace "^.{$($Folder.Length + 1)}" -notmatch '__pycache__'
}

function Test-BridgeWorkerCopy {
    # Whether the deployed workers are this module's.
    [CmdletBinding()]
    [OutputType([bool])]
    param()
    $source, $copy = [IO.Path]::Combine($script:ModuleRoot, 'python'), (Get-BridgeRuntimePath 'python')
    $files = @(Get-BridgeWorkerFile $source)
    if ($files.Count -ne @(Get-BridgeWorkerFile $copy).Count) { return $false }
    foreach ($file in $files) {
        $original, $deployed = [IO.Path]::Combine($source, $file), [IO.Path]::Combine($copy, $file)
        if (-not [IO.File]::Exists($deployed) -or -not [IO.File]::ReadAllText($deployed).Equals([IO.File]::ReadAllText($original))) { return $false }
    }
    $true
}

function Get-BridgeWorkerVersion {
    # The release of the workers in a folder, or nothing. A newer query may have replaced those that were installed.
    [CmdletBinding()]
    [OutputType([version])]
    param([string] $Folder = (Get-BridgeRuntimePath 'python'))
    $file = [IO.Path]::Combine($Folder, 'cursor_chats_bridge', '__init__.py')
    if ([IO.File]::Exists($file) -and [IO.File]::ReadAllText($file) -cmatch '(?m)^VERSION = "(\d+(\.\d+){1,3})') { [version]$Matches[1] }
}

function Compare-BridgeWorkerVersion {
    # Negative if the deployed workers are older than this module's, positive if newer, and 0 if the same or absent.
    [CmdletBinding()]
    [OutputType([int])]
    param()
    $deployed = Get-BridgeWorkerVersion
    if ($deployed) { $deployed.CompareTo((Get-BridgeWorkerVersion ([IO.Path]::Combine($script:ModuleRoot, 'python')))) } else { 0 }
}

function Get-BridgeRuntimeStep {
    # The steps that make the home folder, the Python environment and the workers. Deployment records how far they got.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Interpreter, [Parameter(Mandatory)] [hashtable] $Deployment)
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
    if ($Interpreter.IsNew -or ($Interpreter.Base -and (Get-BridgeUnmetRequirement $Interpreter.Path -Optional))) {
        New-BridgeStep 'Add markdown-it-py to the private Python environment' $Interpreter.Path -Data $Interpreter.Path -Apply {
            try { Install-BridgePackage $args[0] (Get-BridgeRequirement -Optional) }
            catch { Write-Warning "HTML exports will show Markdown as plain text until the install is run again: $_" }
        }
    }
    if (-not (Test-BridgeWorkerCopy)) {
        New-BridgeStep 'Deploy the workers' (Get-BridgeRuntimePath 'python') -Data $Deployment -Apply {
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
    Install-BridgePackage $Python (Get-BridgeRequirement)
}

function Install-BridgePackage {
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string] $Python, [Parameter(Mandatory)] [string[]] $Requirement)
    # The newest cryptography has no wheel for Intel Macs or Windows on ARM, and pip would try to compile it.
    $pip = '-E', '-X', 'utf8', '-m', 'pip', 'install', '--no-input', '--disable-pip-version-check', '--prefer-binary'
    # A pip.ini that says "user = true" would make pip refuse a virtual environment.
    $result = Invoke-BridgeProgram $Python ($pip + $Requirement) -Environment @{ PIP_USER = '0' } -TimeoutSeconds 1800
    if ($result.ExitCode -eq 0) { return }
    $reason = @($result.Error.Trim() -split '\r?\n')[-1]
    $names = $Requirement -replace '>=.*' -join ' and '
    $cause = if ($result.Error -match 'from versions: none|Retrying') { "pip could not reach a package index that has $names" } else { 'pip failed' }
    throw (New-BridgeError PipFailed -Category ResourceUnavailable -Target $Python -Message (
            "$cause ($reason). Set HTTPS_PROXY, PIP_INDEX_URL or PIP_FIND_LINKS, or pass -Python an interpreter " +
            "that already has $($Requirement -join ' and '): that needs no network."))
}

function Copy-BridgeWorker {
    # Has this module's workers deploy themselves. The earlier ones are kept as python.old until the install has succeeded.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [hashtable] $Deployment)
    $live = Get-BridgeRuntimePath 'python'
    Remove-BridgePath "$live.old"
    Invoke-BridgeOperation deploy_workers @{ folder = $live; backup_folder = "$live.old" } -Python $Deployment.Python -ErrorAction Stop
    $Deployment.IsSwapped = $true
}

function Restore-BridgeWorker {
    # Puts the earlier workers back, unless they are an older release and the new ones may have migrated the archive.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [hashtable] $Deployment)
    $live = Get-BridgeRuntimePath 'python'
    if (-not $Deployment.IsSwapped -or ($Deployment.IsUpgrade -and $Deployment.HasOpenedArchive)) { return }
    Remove-BridgePath $live
    if ([IO.Directory]::Exists("$live.old")) { Move-BridgeFolder "$live.old" $live }
}

function Clear-BridgeOldRuntime {
    # Once an install has succeeded, deletes what was kept in order to take it back.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [AllowEmptyString()] [string[]] $InUse)
    foreach ($folder in [IO.Directory]::GetDirectories((Get-BridgeRuntimePath))) {
        $name = [IO.Path]::GetFileName($folder)
        $isInUse = $InUse | Where-Object { $_.StartsWith($folder + [IO.Path]::DirectorySeparatorChar, 'OrdinalIgnoreCase') }
        if ($isInUse -or $name -notmatch '^(python\.(new|old)(-\w+)?|venv-\d+)$') { continue }
        try { Remove-BridgePath $folder }
        catch { Write-Verbose "$folder is still in use; the next install removes it." }
    }
}
