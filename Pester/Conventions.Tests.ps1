BeforeDiscovery {
    $exports = (Import-PowerShellDataFile (Join-Path $PSScriptRoot '../CursorChatsBridge.psd1')).FunctionsToExport
    # Own lists the parameters that never reach the worker; Internal, the arguments that only the installer sends.
    $queries = @(
        @{ Cmdlet = 'Get-CursorAgent'; Operation = 'agents'; Parameters = 'Workspace State Wait' }
        @{ Cmdlet = 'Get-CursorHandoff'; Operation = 'handoff'; Parameters = 'Workspace ChatId' }
        @{ Cmdlet = 'Wait-CursorAgent'; Operation = 'wait'; Parameters = 'Workspace ChatId Timeout All Prompt' }
        @{ Cmdlet = 'Get-CursorChange'; Operation = 'changes'; Parameters = 'Workspace ChatId Turn Since Path' }
        @{ Cmdlet = 'Get-CursorRisk'; Operation = 'risks'; Parameters = 'Workspace ChatId Since IncludeRoutine' }
        @{ Cmdlet = 'Get-CursorReview'; Operation = 'review'; Parameters = 'Workspace Range ChatId Since AsMarkdown' }
        @{ Cmdlet = 'Send-CursorPrompt'; Operation = 'send_prompt'; Parameters = 'Text Workspace NoOpen InputObject'; Own = 'NoOpen', 'InputObject'; Internal = 'handoffs', 'reviews' }
        @{ Cmdlet = 'Undo-CursorTurn'; Operation = 'undo'; Parameters = 'Workspace ChatId Turn Path Force InputObject'; Own = 'InputObject'; Internal = 'items', 'plan_id', 'what_if' }
        @{ Cmdlet = 'Redo-CursorTurn'; Operation = 'redo'; Parameters = 'Workspace ChatId Turn Path Force InputObject'; Own = 'InputObject'; Internal = 'items', 'plan_id', 'what_if' }
        @{ Cmdlet = 'Get-CursorFileHistory'; Operation = 'file_history'; Parameters = 'Path Workspace Since Line Commit' }
        @{ Cmdlet = 'Restore-CursorFile'; Operation = 'restore'; Parameters = 'Path Before Destination Force Workspace'; Internal = 'edits' }
        @{ Cmdlet = 'Get-CursorJournal'; Operation = 'journal'; Parameters = 'Since Until Workspace Role Kind Last Wait' }
        @{ Cmdlet = 'Measure-CursorJournal'; Operation = 'summary'; Parameters = 'Since Until Workspace By' }
        @{ Cmdlet = 'Find-CursorChat'; Operation = 'find'; Parameters = 'Query InputObject Workspace Since Until First'; Own = 'InputObject'; Internal = 'input_text' }
        @{ Cmdlet = 'Search-CursorChat'; Operation = 'search'; Parameters = 'Query Workspace Since Kind First' }
        @{ Cmdlet = 'Get-CursorWorkspace'; Operation = 'workspaces'; Parameters = 'Name' }
        @{ Cmdlet = 'Get-CursorChat'; Operation = 'chats'; Parameters = 'Workspace Since Active Last IncludeSubagent Branch' }
        @{ Cmdlet = 'Get-CursorMessage'; Operation = 'messages'; Parameters = 'ChatId Role Kind Last IncludeRewound' }
        @{ Cmdlet = 'Export-CursorChat'; Operation = 'export'; Parameters = 'ChatId Path Format Force Kind IncludeRewound Index' }
        @{ Cmdlet = 'Sync-CursorJournal'; Operation = 'sync'; Parameters = 'Full' }
        @{ Cmdlet = 'Import-CursorArchive'; Operation = 'import'; Parameters = 'Path PathMap'; Internal = 'what_if' }
        @{ Cmdlet = 'Clear-CursorJournal'; Operation = 'erasable'; Parameters = 'ChatId Workspace Before Force'; Own = 'Force' }
        @{ Cmdlet = 'Test-CursorSchema'; Operation = 'schema'; Parameters = 'Quiet'; Own = 'Quiet' }
        @{ Cmdlet = 'Set-CursorBridge'; Operation = 'configure'; Parameters = 'CursorPath ExcludeWorkspace IncludeWorkspace Redact Notify PathMap'; Internal = 'remember_locations' }
    )
}

BeforeAll {
    . (Join-Path $PSScriptRoot 'QuerySupport.ps1')
    $reference = [IO.File]::ReadAllText((Join-Path $ProjectRoot 'docs/reference.md'))

    function Get-OwnParameter([string] $Command) {
        (Get-Command $Command).ScriptBlock.Ast.Body.ParamBlock.Parameters | ForEach-Object { $_.Name.VariablePath.UserPath }
    }
}

Describe 'Every export' {
    It '<_> has a synopsis, an example, help for each parameter and a view for its output' -ForEach $exports {
        $command = Get-Command $_
        $help = $command.ScriptBlock.Ast.GetHelpContent()
        $help.Synopsis | Should -Match '\w'
        $help.Examples -match $command.Name | Should -Not -BeNullOrEmpty
        @($help.Parameters.Keys | Sort-Object) -join ' ' | Should -Be (@(Get-OwnParameter $command.Name | Sort-Object) -join ' ')
        $command.OutputType | Should -Not -BeNullOrEmpty
        foreach ($type in @($command.OutputType.Name) -like 'CursorChatsBridge.*') { Get-FormatData $type | Should -Not -BeNullOrEmpty -Because $type }
    }

    It 'has a file of its own, and nothing else is exported' {
        $files = (Get-ChildItem -LiteralPath (Join-Path $ProjectRoot 'powershell/Public')).BaseName | Sort-Object
        (Get-Command -Module CursorChatsBridge).Name | Sort-Object | Should -Be $files
    }
}

Describe 'Every query cmdlet' {
    BeforeAll {
        $keywords = ConvertFrom-Json (Invoke-TestPython @'
import inspect, json
from cursor_chats_bridge.workers.pipe import protocol
print(json.dumps({op: inspect.getfullargspec(protocol.find(name)).kwonlyargs for op, name in (protocol.QUERIES | protocol.INSPECTIONS).items()}))
'@)
    }

    It '<Cmdlet> takes <Parameters>, as its query does, and is in the reference' -ForEach $queries {
        $actual = @(Get-OwnParameter $Cmdlet)
        $actual -join ' ' | Should -BeExactly $Parameters
        (Get-Command $Cmdlet).Definition | Should -Match "Invoke-Bridge(Query|Worker|TurnChange) $Operation "
        $values = @{}
        $own, $internal = $_.Own, $_.Internal
        foreach ($name in $actual | Where-Object { $_ -notin $own }) { $values[$name] = 'x' }
        $request = & (Get-Module CursorChatsBridge) { ConvertTo-BridgeRequest $args[0] } $values
        @($request.Keys | Sort-Object) -join ' ' | Should -BeExactly (@($keywords.$Operation | Where-Object { $_ -notin $internal } | Sort-Object) -join ' ')
        $reference | Should -Match "``$Cmdlet``"
    }
}

Describe 'Every output type' {
    BeforeAll {
        $scratch = Enter-Scratch
        Add-DemoProfile
        $null = Invoke-Cursor 'cursor.chat("z", at=10**12); cursor.tool("z", "new_tool", {}, at=10**12); cursor.command("z", "git commit", "[main 3fa91c2] x", at=10**12)'
        $null = Invoke-Cursor @'
folder = pathlib.Path.cwd()
cursor.chat("r", "Reviewed", str(folder))
cursor.prompt("r", "Add a. Don't commit.")
cursor.edit("r", str(folder / "a.py"), "", "a = 1\n")
(folder / "a.py").write_bytes(b"a = 1\n")
cursor.command("r", "pytest && git commit", "1 passed in 0.1s\n[main 4fa91c2] a")
cursor.reply("r", "All tests pass.")
'@
        $null = Sync-CursorJournal
        Copy-Item -LiteralPath $scratch.BridgeHome -Destination other -Recurse
        $handoff, $report = (Get-CursorHandoff -ChatId r), (Test-CursorSchema)
        $review = Get-CursorReview -ChatId r
        $samples = @(
            Get-CursorJournal -Last 1; Measure-CursorJournal; Get-CursorWorkspace; Get-CursorChat; Search-CursorChat pool
            Get-CursorFileHistory pool.py; Sync-CursorJournal; Set-CursorBridge; $handoff; $handoff.Files; $handoff.Commands; $report; $report.Stores
            Get-CursorAgent; Get-CursorChange; Get-CursorRisk -Since 1d; Find-CursorChat pool; Import-CursorArchive other; $report.Unknown
            $review; $review.Claims; $review.Rules; $review.Checks; $review.Commits; $review.Files
            Send-CursorPrompt hello -NoOpen; Undo-CursorTurn -ChatId r -WhatIf
            Measure-CursorJournal -By Day; (Measure-CursorJournal).Commits; (Measure-CursorJournal).Tests
        )
    }
    AfterAll { Exit-Scratch $scratch }

    It '<Type> keeps its properties, has a view, and is in the reference' -ForEach @(
        @{ Type = 'Agent'; InChat = $true; Properties = 'WorkspaceName State Headline Alerts Evidence Activity Since Seconds Request TurnStarted Model Branch Mode ContextPercent Files Overlaps' }
        @{ Type = 'Handoff'; InChat = $true; Properties = 'Alerts State Evidence LastActivity Goal LatestRequest LatestReply Plan OpenTodos Files Commands OtherChats LeftOut Requests FirstRequest InReplyTo' }
        @{ Type = 'FileChange'; Properties = 'Path Edits LinesAdded LinesRemoved Change OnDisk' }
        @{ Type = 'CommandRun'; Properties = 'Command ExitCode Outcome OutputEnd Summary' }
        @{ Type = 'Risk'; InChat = $true; Properties = 'MessageId Time Kind State Evidence Command Path IsRoutine' }
        @{ Type = 'Review'; Properties = 'WorkspacePath Range Since ChatId Alerts Claims Rules Checks OpenTodos Requests Plan LatestReply Chats Commits Files LeftOut' }
        @{ Type = 'Claim'; Properties = 'Text Verdict Evidence ChatId Turn' }
        @{ Type = 'Rule'; Properties = 'Source Text Verdict Evidence' }
        @{ Type = 'CheckResult'; Properties = 'Kind Command Verdict Summary Time IsOutdated' }
        @{ Type = 'ReviewedCommit'; Properties = 'Hash Subject Author Time ChatIds' }
        @{ Type = 'ReviewedFile'; Properties = 'Path Change LinesAdded LinesRemoved ChatIds' }
        @{ Type = 'SentPrompt'; Properties = 'Uri Path Prompt' }
        @{ Type = 'FileDiff'; InChat = $true; Properties = 'Path Change OnDisk LinesAdded LinesRemoved Diff CanApply State Turn Time MessageId Edits RenamedFrom IncludesOtherChanges ShellCommands OtherChatIds Notes' }
        @{ Type = 'FileUndo'; InChat = $true; Properties = 'Path Action Reason Backup BackupFolder Turn Request MessageId PlanId' }
        @{ Type = 'FileEdit'; InChat = $true; Properties = 'MessageId Time TimeIsEstimated State Path Tool Status LinesAdded LinesRemoved Prompt Diff FollowUp ParentPrompt' }
        @{ Type = 'FoundChat'; InChat = $true; Properties = 'MessageId Time TimeIsEstimated MatchedIn State Snippet Score HitCount Outcome Fix' }
        @{ Type = 'SearchHit'; InChat = $true; Properties = 'MessageId Time TimeIsEstimated Role MatchedIn State Snippet' }
        @{ Type = 'Message'; InChat = $true; Properties = 'MessageId Time TimeIsEstimated Role Kind State Text Tool Status Path Command ExitCode Output Model Attachments InputTokens OutputTokens Arguments Turn' }
        @{ Type = 'Chat'; InChat = $true; Properties = 'WorkspaceName Subtitle State Created LastActivity MessageCount IsArchived IsSubagent ParentId IsIncomplete Source Model Branch Mode AgentState' }
        @{ Type = 'Workspace'; Properties = 'WorkspaceId Name WorkspacePath Kind HostName ChatCount LastActivity ActiveChatId OtherPaths' }
        @{ Type = 'ChatSummary'; InChat = $true; Properties = 'IsSubagent FirstTime LastTime PromptCount ReplyCount ToolCallCount Asked Files Commands LastReply ActiveMinutes Commits Tests' }
        @{ Type = 'Commit'; Properties = 'Hash Subject' }
        @{ Type = 'TestVerdict'; Properties = 'Command Verdict Summary Time' }
        @{ Type = 'Total'; Properties = 'Name WorkspaceId WorkspacePath FirstTime LastTime ActiveMinutes ChatCount PromptCount ReplyCount ToolCallCount FileCount LinesAdded LinesRemoved CommitCount InputTokens OutputTokens RelativePrompts' }
        @{ Type = 'SyncResult'; Properties = 'ChatsRead NewMessages UpdatedMessages JournalLines UnreadableRecords PendingChats Seconds' }
        @{ Type = 'ImportResult'; Properties = 'Path NewChats MergedChats UnchangedChats NewMessages ExcludedChats ErasedChats' }
        @{ Type = 'Settings'; Properties = 'CursorPath ExcludeWorkspace Redact Notify PathMap' }
        @{ Type = 'SchemaReport'; Properties = 'Passed Verdict Findings Stores Unclaimed Versions Unknown CloudAgents' }
        @{ Type = 'StoreReport'; Properties = 'Kind Files UnreadableFiles Chats Layouts Drafts IncompleteChats UnreadChats UnreadableRecords Summary' }
        @{ Type = 'UnknownName'; Properties = 'Kind Name Count' }
    ) {
        $shared = if ($_.InChat) { 'ChatId ChatName WorkspaceId WorkspacePath ' }
        $sample = $samples | Where-Object { $_.PSTypeNames[0] -eq "CursorChatsBridge.$Type" } | Select-Object -First 1
        $sample.PSObject.Properties.Name -join ' ' | Should -BeExactly "$shared$Properties"
        Get-FormatData "CursorChatsBridge.$Type" | Should -Not -BeNullOrEmpty
        $reference | Should -Match ('(?m)^\| `{0}`.*\| `{1}` \|' -f $Type, $Properties)
    }
}

Describe 'Importing' {
    BeforeEach { $scratch = Enter-Scratch }
    AfterEach { Exit-Scratch $scratch }

    It 'starts no process and writes no file, and neither does completion' {
        Add-DemoProfile
        $started = Watch-Python $scratch
        # PowerShell keeps caches of its own in the user folder.
        $list = { Get-ChildItem -LiteralPath $scratch.Home -Recurse -Force -File | Where-Object FullName -NotMatch '[\\/]powershell[\\/]' | ForEach-Object { $_.FullName } }
        $before = & $list
        $env:CURSOR_BRIDGE_TEST_MANIFEST = $Manifest
        Invoke-TestPowerShell 'Import-Module $env:CURSOR_BRIDGE_TEST_MANIFEST; $null = TabExpansion2 "Get-CursorChat " 15' | Should -BeNullOrEmpty
        $started | Should -Not -Exist
        & $list | Should -Be $before
        $null = Get-CursorChat
        $started | Should -Exist -Because 'the watch must be able to see a worker'
    }
}
