function ConvertFrom-BridgeLine {
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [string] $Line)
    if ($script:HasFastJson -and $Line.StartsWith('{"event":"items","type":"Message",', [StringComparison]::Ordinal)) {
        return [Text.Json.JsonSerializer]::Deserialize($Line, $script:MessageBatchType, [Text.Json.JsonSerializerOptions]$null)
    }
    ConvertFrom-Json -InputObject $Line
}

function ConvertFrom-BridgeBatch {
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [psobject] $Batch)
    $items = $Batch.items
    foreach ($name in $Batch.times) {
        # 5.1 leaves a time as text.
        foreach ($item in $items) { if ($item.$name -is [string]) { $item.$name = [datetime]$item.$name } }
    }
    foreach ($name in $Batch.guarded) {
        # ConvertFrom-Json makes a DateTime of text that looks like one, so the worker puts a character in front.
        foreach ($item in $items) {
            if ($item.$name -is [string]) { $item.$name = $item.$name.Substring(1) }
            elseif ($item.$name) { $item.$name = @($item.$name | ForEach-Object { $_.Substring(1) }) }
        }
    }
    foreach ($name in $Batch.nested) {
        foreach ($item in $items) { $item.$name = @(ConvertFrom-BridgeBatch $item.$name) }
    }
    $type = 'CursorChatsBridge.' + $Batch.type
    foreach ($item in $items) {
        $typeNames = $item.PSTypeNames
        $typeNames.Insert(0, 'CursorChatsBridge.Item')
        $typeNames.Insert(0, $type)
    }
    $items
}
