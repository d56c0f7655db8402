function Invoke-BridgeQuery {
    # Sends a cmdlet's parameters to its query. Gathered holds the values of those that take pipeline input.
    [CmdletBinding()]
    [OutputType([psobject])]
    param(
        [Parameter(Mandatory)] [string] $Operation,
        [Parameter(Mandatory)] [Collections.IDictionary] $Parameter,
        [hashtable] $Gathered = @{},
        [Parameter(Mandatory)] [Management.Automation.PSCmdlet] $Cmdlet
    )
    $values = @{}
    foreach ($name in $Parameter.Keys) { if (-not $Gathered.ContainsKey($name)) { $values[$name] = $Parameter[$name] } }
    $filled = @($Gathered.Keys | Where-Object { $Gathered[$_].Count })
    # An empty pipeline asks for nothing, not for everything.
    if ($Cmdlet.MyInvocation.ExpectingInput -and $Gathered.Count -and -not $filled) { return }
    foreach ($name in $filled) { $values[$name] = $Gathered[$name].ToArray() }
    Invoke-BridgeWorker $Operation (ConvertTo-BridgeRequest $values) -Cmdlet $Cmdlet
}

function Add-BridgeWorkspace {
    # A piped chat that has no workspace stands for all those that have none.
    [CmdletBinding()]
    [OutputType([void])]
    param([Collections.Generic.List[string]] $Gathered, [string[]] $Workspace, [Management.Automation.InvocationInfo] $Invocation)
    if ($Workspace) { $Gathered.AddRange($Workspace) }
    elseif ($Invocation.ExpectingInput) { $Gathered.Add('_no_workspace') }
}

function ConvertTo-BridgeRequest {
    # A cmdlet's parameters are its query's arguments: -IncludeRewound is include_rewound.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([Parameter(Mandatory)] [Collections.IDictionary] $Parameter)
    $skipped = @([Management.Automation.PSCmdlet]::CommonParameters) + [Management.Automation.PSCmdlet]::OptionalCommonParameters
    $request = @{}
    foreach ($name in $Parameter.Keys) {
        if ($name -in $skipped) { continue }
        $value = $Parameter[$name]
        if ($value -is [switch]) { $value = $value.IsPresent }
        elseif ($name -in 'Since', 'Until', 'Before', 'Timeout') { $value = ConvertTo-BridgeTimeText $value }
        $request[($name -creplace '(?<=.)[A-Z]', '_$0').ToLowerInvariant()] = $value
    }
    $request
}

function ConvertTo-BridgeTimeText {
    # Python reads every spelling of a time; this only undoes what PowerShell made of it.
    [CmdletBinding()]
    [OutputType([string])]
    param([object] $Value)
    $invariant = [Globalization.CultureInfo]::InvariantCulture
    if ($Value -is [datetime]) { return $Value.ToUniversalTime().ToString('o', $invariant) }
    if ($Value -is [datetimeoffset]) { return $Value.ToString('o', $invariant) }
    if ($Value -is [timespan]) { return $Value.Duration().TotalSeconds.ToString('0.###', $invariant) + 's' }
    # Bare 2d and 30s are number literals with a type suffix.
    if ($Value -is [decimal]) { return ([double]$Value).ToString($invariant) + 'd' }
    if ($Value -is [int16]) { return ([int]$Value).ToString($invariant) + 's' }
    $Value -join ' '
}
