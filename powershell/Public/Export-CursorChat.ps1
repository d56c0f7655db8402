function Export-CursorChat {
    <#
    .SYNOPSIS
    Saves chats as Markdown, JSON or a self-contained HTML page.
    .DESCRIPTION
    Writes one file a chat, named from its title and id, with tool calls and thoughts folded. Returns the files.
    Messages that edit-and-resend cut from the chat are left out.
    .PARAMETER ChatId
    A chat's id, or a prefix of it that is unique.
    .PARAMETER Path
    A folder, created if need be (the default is the current one); or, for one chat, a file name ending in .md, .json or .html.
    .PARAMETER Format
    Markdown, Json or Html. The default follows the file name, and is otherwise Markdown.
    .PARAMETER Force
    Overwrites files that exist.
    .EXAMPLE
    Get-CursorChat . | Export-CursorChat -Path ./chats -Format Html

    Saves every chat of the current project as a web page.
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType([IO.FileInfo])]
    param(
        [Parameter(Mandatory, Position = 0, ValueFromPipelineByPropertyName)] [string[]] $ChatId,
        [Parameter(Position = 1)] [ValidateNotNullOrEmpty()] [string] $Path = '.',
        [ValidateSet('Markdown', 'Json', 'Html')] [string] $Format,
        [switch] $Force
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process { $gathered.AddRange($ChatId) }
    end {
        Import-BridgePreference $PSCmdlet
        $provider = $drive = $null
        try { $target = $PSCmdlet.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path, [ref]$provider, [ref]$drive) }
        catch { Write-Verbose $_.Exception.GetBaseException().Message }
        if (-not $provider -or $provider.Name -ne 'FileSystem') {
            return $PSCmdlet.WriteError((New-BridgeError BadPath -Category InvalidArgument -Target $Path -Message (
                        "'$Path' is not on a drive that holds files. Give a folder or a file name.")))
        }
        $count = @($gathered | Sort-Object -Unique).Count
        if (-not $count -or -not $PSCmdlet.ShouldProcess($target, "Export $count chat$(if ($count -gt 1) { 's' })")) { return }
        $PSBoundParameters['Path'] = $target
        Invoke-BridgeQuery export $PSBoundParameters -Gathered @{ ChatId = $gathered } -Cmdlet $PSCmdlet |
            ForEach-Object { Get-Item -LiteralPath $_.Path -Force }
    }
}
