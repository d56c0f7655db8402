# Dot-sourced by every test file, in BeforeAll.

$ProjectRoot = Split-Path -Parent $PSScriptRoot
$Manifest = Join-Path $ProjectRoot 'CursorChatsBridge.psd1'
$OnWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
$TestPowerShell = [Diagnostics.Process]::GetCurrentProcess().MainModule.FileName
$TestPython = $env:CURSOR_BRIDGE_PYTHON
if (-not $TestPython) { throw 'Run the tests through scripts/test.ps1, or set CURSOR_BRIDGE_PYTHON.' }

# Programs are run the way the module runs them, which is the one way that is right on 5.1 too.
$script:ModuleRoot = $ProjectRoot
. (Join-Path $ProjectRoot 'powershell/Private/Worker/Process.ps1')

function Enter-Scratch {
    # Empties the environment and gives it a new user folder. Hand the result to Exit-Scratch.
    [OutputType([psobject])]
    param([string] $Name = "Zo$([char]0xEB) L$([char]0xE9)a")
    $root = Join-Path ([IO.Path]::GetTempPath()) ('ccb-' + [guid]::NewGuid().ToString('N').Substring(0, 8))
    # macOS reaches its temporary folder through a link, and programs report the real path.
    if ($root -like '/var/folders/*') { $root = "/private$root" }
    $scratch = [pscustomobject]@{
        Root       = $root
        Home       = [IO.Path]::Combine($root, $Name)
        BridgeHome = [IO.Path]::Combine($root, $Name, '.claude', 'mcp', 'cursor-chats')
        Project    = [IO.Path]::Combine($root, $Name, 'shop')
        Bin        = [IO.Path]::Combine($root, 'bin')
        Saved      = [Environment]::GetEnvironmentVariables()
    }
    foreach ($folder in $scratch.Project, $scratch.Bin) { $null = [IO.Directory]::CreateDirectory($folder) }

    $needed = '^(PATH|PATHEXT|PSModulePath|SystemRoot|SystemDrive|windir|ComSpec|ProgramFiles|PROCESSOR_ARCHITECTURE|TEMP|TMP|' +
    'TMPDIR|LANG|TERM|DOTNET_.*|WINE.*|CURSOR_BRIDGE_PYTHON|CURSOR_BRIDGE_TEST_.*)$'
    foreach ($variable in @($scratch.Saved.Keys) -notmatch $needed) { [Environment]::SetEnvironmentVariable($variable, [NullString]::Value) }
    $env:HOME = $env:USERPROFILE = $scratch.Home
    $env:APPDATA = [IO.Path]::Combine($scratch.Home, 'AppData', 'Roaming')
    $env:LOCALAPPDATA = [IO.Path]::Combine($scratch.Home, 'AppData', 'Local')
    $env:XDG_CONFIG_HOME = [IO.Path]::Combine($scratch.Home, '.config')
    $env:XDG_CACHE_HOME = [IO.Path]::Combine($scratch.Home, '.cache')
    # If this one does not exist, .NET gives an empty path for it, and PSResourceGet writes into the checkout.
    $env:XDG_DATA_HOME = [IO.Directory]::CreateDirectory([IO.Path]::Combine($scratch.Home, '.local', 'share')).FullName
    $env:PATH = $scratch.Bin + [IO.Path]::PathSeparator + $env:PATH
    $env:CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = $env:POWERSHELL_TELEMETRY_OPTOUT = '1'
    Push-Location -LiteralPath $scratch.Project
    $scratch
}

function Exit-Scratch {
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Scratch)
    Pop-Location
    foreach ($name in @([Environment]::GetEnvironmentVariables().Keys)) {
        if (-not $Scratch.Saved.ContainsKey($name)) { [Environment]::SetEnvironmentVariable($name, [NullString]::Value) }
    }
    foreach ($name in $Scratch.Saved.Keys) { [Environment]::SetEnvironmentVariable($name, $Scratch.Saved[$name]) }
    $ProgressPreference = 'SilentlyContinue'
    Remove-Item -LiteralPath $Scratch.Root -Recurse -Force
}

function Invoke-TestProgram {
    # Returns what the program printed, and throws unless it succeeded.
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $FilePath, [string[]] $ArgumentList = @(), [string] $InputText, [hashtable] $Environment = @{})
    $folder = (Get-Location -PSProvider FileSystem).ProviderPath
    $result = Invoke-BridgeProgram $FilePath $ArgumentList -InputText $InputText -WorkingDirectory $folder -Environment $Environment -TimeoutSeconds 600
    if ($result.ExitCode) { throw "$FilePath ended with exit code $($result.ExitCode): $($result.Error) $($result.Output)" }
    $result.Output.TrimEnd()
}

function Invoke-TestPython {
    # Runs Python code that can import the workers and the simulator.
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Code, [string[]] $ArgumentList = @())
    $path = (Join-Path $ProjectRoot 'python'), (Join-Path $ProjectRoot 'scripts') -join [IO.Path]::PathSeparator
    Invoke-TestProgram $TestPython (@('-X', 'utf8', '-') + $ArgumentList) -InputText $Code -Environment @{ PYTHONPATH = $path }
}

function Invoke-Cursor {
    # Runs Python code in which "cursor" is the simulated Cursor of the scratch user folder.
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Code, [string[]] $ArgumentList = @())
    if ($env:HOME -notmatch 'ccb-[0-9a-f]{8}') { throw 'Call Enter-Scratch first: this would write to a real Cursor profile.' }
    $lines = 'import sys, pathlib, simulator', 'cursor = simulator.Profile(pathlib.Path.home())', $Code, 'cursor.close()'
    Invoke-TestPython ($lines -join "`n") $ArgumentList
}

function Invoke-TestPowerShell {
    # Runs commands in a new PowerShell of the kind that runs the tests, where nobody can be asked anything.
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Code)
    $Code = '$ErrorActionPreference = "Stop"; [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); ' + $Code
    $encoded = [Convert]::ToBase64String([Text.Encoding]::Unicode.GetBytes($Code))
    Invoke-TestProgram $TestPowerShell '-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-OutputFormat', 'Text', '-EncodedCommand', $encoded
}

function ConvertFrom-Escaped {
    # Test files are ASCII, so they spell other characters as \uXXXX.
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Text)
    [regex]::Replace($Text, '\\u([0-9a-fA-F]{4})', { [string][char][Convert]::ToInt32($args[0].Groups[1].Value, 16) })
}
