Set-StrictMode -Version 3.0

$script:ModuleRoot = $PSScriptRoot

foreach ($folder in 'Private', 'Public') {
    $files = [IO.Directory]::GetFiles([IO.Path]::Combine($PSScriptRoot, 'powershell', $folder), '*.ps1', 'AllDirectories')
    foreach ($file in $files | Sort-Object) { . $file }
}

Register-BridgeCompleter
