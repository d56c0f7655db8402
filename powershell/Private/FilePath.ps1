function ConvertTo-BridgeFilePath {
    # The path of a file that was typed or piped: text, a FileInfo, or anything with a Path.
    [CmdletBinding()]
    [OutputType([string])]
    param([object] $Item)
    # On 5.1 a file turns into its bare name when it is made a string.
    if ($Item -is [IO.FileSystemInfo]) { $Item.FullName }
    elseif ($null -ne $Item -and $Item -isnot [string] -and $Item.PSObject.Properties['Path']) { if ($Item.Path) { "$($Item.Path)" } }
    elseif ("$Item" -match '^~([\\/].*)?$') { (Get-BridgeUserFolder) + $Matches[1] }
    else { "$Item" }
}
