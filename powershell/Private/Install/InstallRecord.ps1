# runtime/install.json says what Install-CursorBridge did, so that it can be shown and undone from any folder and without Python.

function Get-BridgeRuntimePath {
    [CmdletBinding()]
    [OutputType([string])]
    param([string[]] $Child = @())
    [IO.Path]::Combine([string[]](@((Get-BridgeHome), 'runtime') + $Child))
}

function Read-BridgeInstallRecord {
    # Always has every field; Version is empty when nothing is installed.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param()
    $record = @{
        Version = ''; BasePython = ''; HasNamedScope = $false; Registrations = @()
        Scheduler = ''; TaskCommand = @(); TaskDefinition = ''; IntervalMinutes = 0; NoWatch = $false
    }
    $path = Get-BridgeRuntimePath 'install.json'
    if (-not [IO.File]::Exists($path)) { return $record }
    try {
        $saved = ConvertFrom-Json -InputObject ([IO.File]::ReadAllText($path)) -ErrorAction Stop
        foreach ($field in $saved.PSObject.Properties) { $record[$field.Name] = $field.Value }
        $record.Registrations = @($record.Registrations | ConvertTo-BridgeRecordedPlace)
    }
    catch { Write-Warning "$path is damaged and was ignored. Install-CursorBridge writes it anew." }
    $record
}

function ConvertTo-BridgeRecordedPlace {
    # The fields of a registration that the record keeps. One that is absent becomes empty.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([Parameter(Mandatory, ValueFromPipeline)] [psobject] $Registration)
    process {
        $place = @{ Scope = ''; File = ''; Folder = ''; Distribution = '' }
        foreach ($field in $Registration.PSObject.Properties) { if ($place.ContainsKey($field.Name)) { $place[$field.Name] = "$($field.Value)" } }
        $place
    }
}

function Get-BridgeRecordedWsl {
    # The names of the WSL distributions that have a registration.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [hashtable] $Record)
    $Record.Registrations | ForEach-Object { $_.Distribution } | Where-Object { $_ } | Sort-Object -Unique
}

function Write-BridgeInstallRecord {
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [hashtable] $Record)
    [IO.File]::WriteAllText((Get-BridgeRuntimePath 'install.json'), (ConvertTo-Json -InputObject $Record -Depth 5))
}
