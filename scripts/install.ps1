<#
.SYNOPSIS
Installs, upgrades or repairs the bridge from this folder. Get-Help Install-CursorBridge explains the parameters.
.EXAMPLE
powershell -NoProfile -ExecutionPolicy Bypass -File scripts\install.ps1 -Scope user
.EXAMPLE
powershell -NoProfile -ExecutionPolicy Bypass -Command "./scripts/install.ps1 -ClaudeDesktop:([bool]0)"

Turns a switch off, which -File cannot do on Windows PowerShell 5.1.
#>
[CmdletBinding(SupportsShouldProcess)]
param(
    [ValidateSet('local', 'user', 'project')] [string] $Scope,
    [switch] $NoTask,
    [switch] $Quiet,
    [switch] $NoClaude,
    [string] $Python,
    [ValidateRange(1, 1440)] [int] $IntervalMinutes,
    [switch] $SessionBrief,
    [switch] $ClaudeDesktop,
    [switch] $LiveNotes,
    [switch] $AllowTools,
    [switch] $NoWatch,
    [string[]] $Wsl
)

$ErrorActionPreference = 'Stop'
Import-Module (Join-Path (Split-Path -Parent $PSScriptRoot) 'CursorChatsBridge.psd1') -Verbose:$false
Install-CursorBridge @PSBoundParameters
