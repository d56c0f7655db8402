function ConvertTo-BridgePathMap {
    # The map with its folders as text. They can also be what Get-Item or Get-Location returns.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([Parameter(Mandatory)] [AllowEmptyCollection()] [hashtable] $PathMap)
    $text = [hashtable]::new([StringComparer]::Ordinal)
    foreach ($move in $PathMap.GetEnumerator()) {
        $old, $new = foreach ($folder in $move.Key, $move.Value) {
            if ($folder -is [IO.FileSystemInfo]) { $folder.FullName }
            elseif ($folder -is [Management.Automation.PathInfo]) { $folder.ProviderPath }
            # A list is no folder. With line breaks in it, it is refused as none.
            else { $folder -join "`n" }
        }
        $text[[string]$old] = [string]$new
    }
    $text
}
