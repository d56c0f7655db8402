# Runs the Pester files that are written for Wine. Leaves report.txt and verdict.txt in the current folder.
param([Parameter(Mandatory)] [string] $PesterManifest, [Parameter(Mandatory)] [string] $Pattern, [string] $ExcludeTag)

$names = @('Windows.Tests.ps1', 'Scheduler.Tests.ps1') -like $Pattern
if (-not $names) { throw 'No test file matches.' }
$files = $names | ForEach-Object { [IO.Path]::Combine($PSScriptRoot, '..', '..', 'Pester', $_) }
Import-Module $PesterManifest
$run = Invoke-Pester -Path $files -ExcludeTagFilter $ExcludeTag -Output Detailed -PassThru 6>report.txt
$(if ($run.PassedCount) { $run.Result } else { 'Nothing ran' }) >verdict.txt
