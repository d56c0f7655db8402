<#
.SYNOPSIS
Removes the bridge. Get-Help Uninstall-CursorBridge explains the parameters.
.EXAMPLE
powershell -NoProfile -ExecutionPolicy Bypass -File scripts\uninstall.ps1 -KeepData
#>
[CmdletBinding(SupportsShouldProcess)]
param([switch] $KeepData, [switch] $Force)

$ErrorActionPreference = 'Stop'
Import-Module (Join-Path (Split-Path -Parent $PSScriptRoot) 'CursorChatsBridge.psd1') -Verbose:$false
Uninstall-CursorBridge @PSBoundParameters
