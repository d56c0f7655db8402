function Assert-BridgeServer {
    # Starts the server, Through another program if one is given, and throws unless it answers.
    # "claude mcp add" checks nothing, and "claude mcp list" succeeds on a dead server.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string] $Python, [switch] $CallTool, [string[]] $Through = @())
    $command = $Through + @(Get-BridgeWorkerCommand $Python) + 'serve'
    $process = Start-BridgeProcess $command[0] ($command | Select-Object -Skip 1)
    try {
        $server = @{ Process = $process; ErrorOutput = $process.StandardError.ReadToEndAsync(); LastId = 0 }
        $client = @{ name = 'CursorChatsBridge'; version = '1' }
        $null = Send-BridgeServerRequest $server initialize @{ protocolVersion = '2025-11-25'; capabilities = @{}; clientInfo = $client }
        Send-BridgeInput $process ('{"jsonrpc":"2.0","method":"notifications/initialized"}' + "`n") -KeepOpen
        if ($CallTool) {
            $result = Send-BridgeServerRequest $server tools/call @{ name = 'list_workspaces'; arguments = @{} }
            if ($result.PSObject.Properties['isError'] -and $result.isError) {
                throw (New-BridgeError ServerFailed "The MCP server could not list the workspaces: $($result.content[0].text)")
            }
        }
        # A venv's python.exe is only a launcher, so the server is asked to end rather than killed.
        Send-BridgeInput $process ''
        $null = Wait-BridgeTask $server.ErrorOutput 5
    }
    finally { Stop-BridgeProcess $process }
}

function Send-BridgeServerRequest {
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Server, [Parameter(Mandatory)] [string] $Method, [Parameter(Mandatory)] [hashtable] $Parameter)
    $id = ++$Server.LastId
    $request = ConvertTo-Json @{ jsonrpc = '2.0'; id = $id; method = $Method; params = $Parameter } -Depth 5 -Compress
    # The empty line takes the BOM that .NET Framework puts on a child's input in a UTF-8 console.
    $lead = if ($id -eq 1 -and $Server.Process.StandardInput.Encoding.GetPreamble()) { "`n" }
    Send-BridgeInput $Server.Process "$lead$request`n" -KeepOpen
    while ($true) {
        $line = $Server.Process.StandardOutput.ReadLineAsync()
        if (-not (Wait-BridgeTask $line 120)) { throw (New-BridgeError ServerFailed "The MCP server did not answer '$Method' in two minutes.") }
        if ($null -eq $line.Result) { break }
        if (-not $line.Result.StartsWith('{')) { continue }
        $reply = ConvertFrom-Json -InputObject $line.Result
        if (-not $reply.PSObject.Properties['id'] -or $reply.id -ne $id) { continue }
        if ($reply.PSObject.Properties['result']) { return $reply.result }
        throw (New-BridgeError ServerFailed "The MCP server refused '$Method': $($reply.error.message)")
    }
    $reason = if (Wait-BridgeTask $Server.ErrorOutput 5) { @($Server.ErrorOutput.Result.Trim() -split '\r?\n')[-1] }
    throw (New-BridgeError ServerFailed "The MCP server ended before it answered '$Method': $reason")
}
