# Dot-sourced by the scripts beside it. Everything it installs goes into .tools/.

$ProjectRoot = Split-Path -Parent $PSScriptRoot
$ToolFolder = Join-Path $ProjectRoot '.tools'

function Invoke-Tool {
    # Shows a program's output as it comes, and throws unless it succeeds.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string] $FilePath, [string[]] $ArgumentList = @())
    $program = @(Get-Command -Name $FilePath -CommandType Application -ErrorAction Stop)[0]
    # 5.1 makes an error of every line that a program writes to a redirected stderr.
    $ErrorActionPreference = 'Continue'
    & $program @ArgumentList | Out-Host
    if ($LASTEXITCODE) { throw "$FilePath $ArgumentList ended with exit code $LASTEXITCODE." }
}

function Start-ToolShell {
    # Starts a PowerShell of the running kind. The command, which has no double quote, takes its data from the variables.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'Only runs tests.')]
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [string] $Command, [Parameter(Mandatory)] [hashtable] $Environment)
    $start = [Diagnostics.ProcessStartInfo]::new([Diagnostics.Process]::GetCurrentProcess().MainModule.FileName)
    $start.Arguments = "-NoProfile -NonInteractive -ExecutionPolicy Bypass -Command `"$Command`""
    foreach ($name in $Environment.Keys) { $start.EnvironmentVariables[$name] = $Environment[$name] }
    $start.EnvironmentVariables['NO_COLOR'] = '1'
    $start.WorkingDirectory = $PWD.ProviderPath
    $start.UseShellExecute = $false
    $start.RedirectStandardOutput = $start.RedirectStandardError = $true
    $process = [Diagnostics.Process]::Start($start)
    [pscustomobject]@{ Process = $process; Output = $process.StandardOutput.ReadToEndAsync(); Errors = $process.StandardError.ReadToEndAsync() }
}

function Use-ToolPython {
    # Points CURSOR_BRIDGE_PYTHON at a venv with these pip requirements, unless it names an interpreter already.
    [CmdletBinding()]
    [OutputType([void])]
    param([string[]] $Requirement = @('click', 'markdown-it-py'))
    if ($env:CURSOR_BRIDGE_PYTHON) { return }
    $venv = Join-Path $ToolFolder 'venv'
    $python = Join-Path $venv $(if ([Environment]::OSVersion.Platform -eq 'Win32NT') { 'Scripts\python.exe' } else { 'bin/python' })
    if (-not (Test-Path -LiteralPath $python)) {
        $module = Import-Module (Join-Path $ProjectRoot 'CursorChatsBridge.psd1') -PassThru
        $base = & $module { Get-BridgePythonCandidate | ForEach-Object { Get-BridgePythonInfo $_ } | Select-Object -First 1 }
        if (-not $base) { throw 'No Python 3.10 or later was found. Install one (winget install Python.Python.3.13) and run this again.' }
        Invoke-Tool $base.Path '-m', 'venv', $venv
    }
    Invoke-Tool $python (@('-m', 'pip', 'install', '--quiet', '--disable-pip-version-check') + $Requirement)
    $env:CURSOR_BRIDGE_PYTHON = $python
    # The venv also holds programs that the tests run by name, such as uv.
    $env:PATH = (Split-Path -Parent $python) + [IO.Path]::PathSeparator + $env:PATH
}

function Get-ToolModule {
    # The manifest of a module from the PowerShell Gallery, fetched on first use. Throws if it cannot be had.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Name, [Parameter(Mandatory)] [string] $Version)
    $folder = Join-Path $ToolFolder 'modules'
    $manifest = [IO.Path]::Combine($folder, $Name, $Version, "$Name.psd1")
    if (-not (Test-Path -LiteralPath $manifest)) {
        $null = [IO.Directory]::CreateDirectory($folder)
        if ($PSVersionTable.PSEdition -eq 'Desktop') {
            # As Windows ships it, 5.1 offers neither the TLS version nor the package provider that the Gallery needs.
            [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
            $null = Install-PackageProvider -Name NuGet -MinimumVersion 2.8.5.201 -Scope CurrentUser -Force -ErrorAction Stop
            Save-Module -Name $Name -RequiredVersion $Version -Path $folder -Repository PSGallery -Force -ErrorAction Stop
        }
        else { Save-PSResource -Name $Name -Version $Version -Path $folder -Repository PSGallery -TrustRepository -ErrorAction Stop }
    }
    $manifest
}

function Get-ToolPester {
    # Pester's makers publish it to NuGet too, which serves networks that cannot reach the Gallery.
    [CmdletBinding()]
    [OutputType([string])]
    param([string] $Version = '5.7.1')
    $folder = Join-Path $ToolFolder 'nuget'
    $manifest = [IO.Path]::Combine($folder, 'pester', $Version, 'tools', 'Pester.psd1')
    if (Test-Path -LiteralPath $manifest) { return $manifest }
    try { return Get-ToolModule Pester $Version }
    catch { Write-Warning 'The PowerShell Gallery did not supply Pester; asking NuGet through dotnet.' }
    $project = Join-Path ([IO.Directory]::CreateDirectory($folder).FullName) 'pester.csproj'
    [IO.File]::WriteAllText($project, @"
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net`$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup>
  <ItemGroup><PackageDownload Include="Pester" Version="[$Version]" /></ItemGroup>
</Project>
"@)
    Invoke-Tool dotnet 'restore', $project, '--packages', $folder, '--verbosity', 'quiet'
    $manifest
}

function Use-ToolClaude {
    # The tests run their own pinned Claude Code, never the one that the developer works with.
    [CmdletBinding()]
    [OutputType([void])]
    param([string] $Version = '2.1.358')
    $folder = Join-Path $ToolFolder "claude-$Version"
    # The native binary has this name on every platform.
    $binary = [IO.Path]::Combine($folder, 'node_modules', '@anthropic-ai', 'claude-code', 'bin', 'claude.exe')
    if (-not (Test-Path -LiteralPath $binary)) {
        Invoke-Tool npm 'install', '--prefix', $folder, '--no-audit', '--no-fund', "@anthropic-ai/claude-code@$Version"
    }
    $env:CURSOR_BRIDGE_TEST_CLAUDE = $binary
}
