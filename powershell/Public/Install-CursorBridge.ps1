function Install-CursorBridge {
    <#
    .SYNOPSIS
    Connects Claude to Cursor's chats, and keeps archiving them in the background.
    .DESCRIPTION
    Deploys the workers and a private Python environment to the home folder, registers the MCP server cursor-chats
    with Claude Code, imports your chats, checks that the server answers, and schedules the poller. It needs no
    administrator rights.

    It changes only what differs, so run it again to upgrade or repair. The archive is always kept. If a step fails,
    the earlier steps are taken back and the previous install goes on working.
    .PARAMETER Scope
    Where Claude Code gets the server: local (this project, for you; the default), user (all your projects), or
    project (.mcp.json in this folder, which gets committed). Once it is installed for user, that is the default.
    .PARAMETER NoTask
    Leaves the scheduler alone. Chats are then archived only when you or Claude ask for something.
    .PARAMETER Quiet
    Prints nothing but errors.
    .PARAMETER NoClaude
    Leaves Claude Code's servers alone, so that the claude command is not needed.
    .PARAMETER Python
    The interpreter to use. One that already has mcp and click is used as it is, with no network; from any other, the
    private environment is made. Nothing is ever installed into it. The default is CURSOR_BRIDGE_PYTHON, then the
    previous install's choice, then the first suitable Python on PATH.
    .PARAMETER IntervalMinutes
    How often the poller runs: 5, or what the previous install was told.
    .PARAMETER SessionBrief
    Adds a hook that tells each new Claude Code session, in a few lines, what Cursor did in its project.
    -SessionBrief:$false removes it.
    .PARAMETER ClaudeDesktop
    Registers the server with Claude Desktop too. -ClaudeDesktop:$false removes that.
    .PARAMETER LiveNotes
    Has Claude Code told what Cursor is doing without asking: a brief with a session's first prompt, news with later
    ones, and a line when it reads a file that an agent is changing. -LiveNotes:$false removes that.
    .PARAMETER AllowTools
    Approves the server's tools, which only read, so that Claude Code does not ask for each in each project.
    -AllowTools:$false removes that.
    .EXAMPLE
    Install-CursorBridge -Scope user -LiveNotes -AllowTools

    Makes Cursor's chats available to Claude Code in every project, and keeps it told of what Cursor is doing.
    .EXAMPLE
    Install-CursorBridge -WhatIf

    Lists what would change.
    .EXAMPLE
    Install-CursorBridge -NoClaude -ClaudeDesktop -Python C:\conda\envs\bridge\python.exe

    Installs for Claude Desktop alone, on an environment that has mcp and click.
    #>
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSShouldProcess', '', Justification = 'Invoke-BridgeStep asks for each step.')]
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('CursorChatsBridge.Installation')]
    param(
        [ValidateSet('local', 'user', 'project')] [string] $Scope = 'local',
        [switch] $NoTask,
        [switch] $Quiet,
        [switch] $NoClaude,
        [string] $Python = $env:CURSOR_BRIDGE_PYTHON,
        [ValidateRange(1, 1440)] [int] $IntervalMinutes,
        [switch] $SessionBrief,
        [switch] $ClaudeDesktop,
        [switch] $LiveNotes,
        [switch] $AllowTools
    )
    Import-BridgePreference $PSCmdlet
    if ($Quiet) { $ProgressPreference = $WarningPreference = 'SilentlyContinue' }
    $record = Read-BridgeInstallRecord
    # An upgrade or a repair must not add the folder that it happens to run in to an install for all projects.
    if (-not $PSBoundParameters.ContainsKey('Scope') -and ($record.Registrations | Where-Object { $_.Scope -eq 'user' })) { $Scope = 'user' }
    $wanted = @{}
    if (-not $NoClaude) { $wanted[$Scope.ToLowerInvariant()] = $true }
    if ($PSBoundParameters.ContainsKey('SessionBrief')) { $wanted.hook = $SessionBrief.IsPresent }
    if ($PSBoundParameters.ContainsKey('ClaudeDesktop')) { $wanted.desktop = $ClaudeDesktop.IsPresent }
    if ($PSBoundParameters.ContainsKey('LiveNotes')) { $wanted.notes = $LiveNotes.IsPresent }
    if ($PSBoundParameters.ContainsKey('AllowTools')) { $wanted.allow = $AllowTools.IsPresent }
    $options = @{ Record = $record; Wanted = $wanted; NoTask = $NoTask; NoClaude = $NoClaude; Python = $Python; IntervalMinutes = $IntervalMinutes }

    try { $installation = Invoke-BridgeInstall @options -Cmdlet $PSCmdlet }
    catch { $PSCmdlet.ThrowTerminatingError((ConvertTo-BridgeError $_)) }
    if ($installation -and -not $Quiet) { $installation }
}
