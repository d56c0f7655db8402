BeforeDiscovery {
    $exports = (Import-PowerShellDataFile (Join-Path $PSScriptRoot '../CursorChatsBridge.psd1')).FunctionsToExport
    # Own lists the parameters that never reach the worker; Internal, the arguments that only the installer sends.
    $queries = @(
        @{ Cmdlet = 'Get-CursorJournal'; Operation = 'journal'; Parameters = 'Since Until Workspace Role Kind Last Wait' }
        @{ Cmdlet = 'Measure-CursorJournal'; Operation = 'summary'; Parameters = 'Since Until Workspace' }
        @{ Cmdlet = 'Get-CursorWorkspace'; Operation = 'workspaces'; Parameters = 'Name' }
        @{ Cmdlet = 'Get-CursorChat'; Operation = 'chats'; Parameters = 'Workspace Since Active Last IncludeSubagent' }
        @{ Cmdlet = 'Get-CursorMessage'; Operation = 'messages'; Parameters = 'ChatId Role Kind Last IncludeRewound' }
        @{ Cmdlet = 'Search-CursorChat'; Operation = 'search'; Parameters = 'Query Workspace Since Kind First' }
        @{ Cmdlet = 'Get-CursorHandoff'; Operation = 'handoff'; Parameters = 'Workspace ChatId' }
        @{ Cmdlet = 'Wait-CursorAgent'; Operation = 'wait'; Parameters = 'Workspace ChatId Timeout' }
        @{ Cmdlet = 'Get-CursorFileHistory'; Operation = 'file_history'; Parameters = 'Path Workspace Since' }
        @{ Cmdlet = 'Export-CursorChat'; Operation = 'export'; Parameters = 'ChatId Path Format Force' }
        @{ Cmdlet = 'Sync-CursorJournal'; Operation = 'sync'; Parameters = 'Full' }
        @{ Cmdlet = 'Clear-CursorJournal'; Operation = 'erasable'; Parameters = 'ChatId Workspace Before Force'; Own = 'Force' }
        @{ Cmdlet = 'Test-CursorSchema'; Operation = 'schema'; Parameters = 'Quiet'; Own = 'Quiet' }
        @{ Cmdlet = 'Set-CursorBridge'; Operation = 'configure'; Parameters = 'CursorPath ExcludeWorkspace Redact'; Internal = 'remember_locations' }
    )
}

BeforeAll {
    . (Join-Path $PSScriptRoot 'QuerySupport.ps1')
    $reference = [IO.File]::ReadAllText((Join-Path $ProjectRoot 'docs/cmdlets.md'))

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

    It '<Cmdlet> takes <Parameters>, as its query does and the reference says' -ForEach $queries {
        $actual = @(Get-OwnParameter $Cmdlet)
        $actual -join ' ' | Should -BeExactly $Parameters
        (Get-Command $Cmdlet).Definition | Should -Match "Invoke-Bridge(Query|Worker) $Operation "
        $values = @{}
        foreach ($name in $actual -ne $_.Own) { $values[$name] = 'x' }
        $request = & (Get-Module CursorChatsBridge) { ConvertTo-BridgeRequest $args[0] } $values
        @($request.Keys | Sort-Object) -join ' ' | Should -BeExactly (@(@($keywords.$Operation) -ne $_.Internal | Sort-Object) -join ' ')
        $reference | Should -Match ([regex]::Escape("| ``$Cmdlet`` | ``-$($actual -join ' -')`` |"))
    }
}

Describe 'Every output type' {
    BeforeAll {
        $scratch = Enter-Scratch
        Add-DemoProfile
        $handoff, $report = (Get-CursorHandoff), (Test-CursorSchema)
        $samples = @(
            Get-CursorJournal -Last 1; Measure-CursorJournal; Get-CursorWorkspace; Get-CursorChat; Search-CursorChat pool
            Get-CursorFileHistory pool.py; Sync-CursorJournal; Set-CursorBridge; $handoff; $handoff.Files; $handoff.Commands; $report; $report.Stores
        )
    }
    AfterAll { Exit-Scratch $scratch }

    It '<Type> keeps its properties, has a view, and is in the reference' -ForEach @(
        @{ Type = 'Message'; InChat = $true; Properties = 'MessageId Time TimeIsEstimated Role Kind State Text Tool Status Path Command ExitCode Output' }
        @{ Type = 'Chat'; InChat = $true; Properties = 'WorkspaceName Subtitle State Created LastActivity MessageCount IsArchived IsSubagent ParentId IsIncomplete Source' }
        @{ Type = 'ChatSummary'; InChat = $true; Properties = 'IsSubagent FirstTime LastTime PromptCount ReplyCount ToolCallCount Asked Files Commands LastReply' }
        @{ Type = 'SearchHit'; InChat = $true; Properties = 'MessageId Time TimeIsEstimated Role MatchedIn State Snippet' }
        @{ Type = 'Handoff'; InChat = $true; Properties = 'Alerts State Evidence LastActivity Goal LatestRequest LatestReply Plan OpenTodos Files Commands OtherChats LeftOut' }
        @{ Type = 'FileEdit'; InChat = $true; Properties = 'MessageId Time TimeIsEstimated State Path Tool Status LinesAdded LinesRemoved Prompt Diff' }
        @{ Type = 'Workspace'; Properties = 'WorkspaceId Name WorkspacePath Kind HostName ChatCount LastActivity ActiveChatId' }
        @{ Type = 'FileChange'; Properties = 'Path Edits LinesAdded LinesRemoved' }
        @{ Type = 'CommandRun'; Properties = 'Command ExitCode Outcome OutputEnd' }
        @{ Type = 'SyncResult'; Properties = 'ChatsRead NewMessages UpdatedMessages JournalLines UnreadableRecords PendingChats Seconds' }
        @{ Type = 'Settings'; Properties = 'CursorPath ExcludeWorkspace Redact' }
        @{ Type = 'SchemaReport'; Properties = 'Passed Verdict Findings Stores Unclaimed Versions' }
        @{ Type = 'StoreReport'; Properties = 'Kind Files UnreadableFiles Chats Layouts Drafts IncompleteChats UnreadChats UnreadableRecords Summary' }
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
