<#
.SYNOPSIS
Writes the module as a .nupkg that can be published to the PowerShell Gallery or any other feed.
.PARAMETER OutputPath
The folder for the package. It is created if need be.
.EXAMPLE
./scripts/package.ps1 -OutputPath dist
#>
#Requires -Modules @{ ModuleName = 'Microsoft.PowerShell.PSResourceGet'; ModuleVersion = '1.1.0' }
[CmdletBinding()]
[OutputType([IO.FileInfo])]
param([Parameter(Mandatory)] [string] $OutputPath)

Set-StrictMode -Version 3.0
$ErrorActionPreference = 'Stop'

# Everything in the staged folder is packed, so what goes in is listed rather than what stays out.
$shipped = '^(CursorChatsBridge\.ps[dm]1|README\.md|CHANGELOG\.md|SKILL\.md|LICENSE|docs/.+\.(md|png|svg)|powershell/.+\.ps1(xml)?|' +
'python/.+\.(py|sql|txt|html|css)|scripts/(un)?install\.ps1)$'
$root = Split-Path -Parent $PSScriptRoot
$output = [IO.Directory]::CreateDirectory($PSCmdlet.GetUnresolvedProviderPathFromPSPath($OutputPath)).FullName
$staging = Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName())
$module = Join-Path $staging 'CursorChatsBridge'
try {
    $folders = 'docs', 'powershell', 'python', 'scripts' | ForEach-Object { Join-Path $root $_ }
    foreach ($file in @(Get-ChildItem -LiteralPath $root -File) + @(Get-ChildItem -LiteralPath $folders -Recurse -File)) {
        $relative = $file.FullName.Substring($root.Length + 1).Replace('\', '/')
        if ($relative -cnotmatch $shipped) { continue }
        if (-not $file.Length) { throw "$relative is empty, and Install-PSResource drops empty files." }
        $target = [IO.FileInfo]::new((Join-Path $module $relative))
        $target.Directory.Create()
        $null = $file.CopyTo($target.FullName)
    }
    Compress-PSResource -Path $module -DestinationPath $output -PassThru
}
finally { Remove-Item -LiteralPath $staging -Recurse -Force -ErrorAction Ignore }
