if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') {
    throw ("CursorChatsBridge cannot run in $($ExecutionContext.SessionState.LanguageMode) mode, which AppLocker or App Control " +
        'turns on. Ask your administrator to allow the module, or use its Python command, cursor-chats-bridge.')
}
Set-StrictMode -Version 3.0

$script:ModuleRoot = $PSScriptRoot

foreach ($folder in 'Private', 'Public') {
    $files = [IO.Directory]::GetFiles([IO.Path]::Combine($PSScriptRoot, 'powershell', $folder), '*.ps1', 'AllDirectories')
    foreach ($file in $files | Sort-Object) { . $file }
}

$script:HasFastJson = $PSVersionTable.PSVersion.Major -ge 7
if ($script:HasFastJson) { . ([IO.Path]::Combine($PSScriptRoot, 'powershell', 'MessageClasses.ps1')) }

Register-BridgeCompleter
