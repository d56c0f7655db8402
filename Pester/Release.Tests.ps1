BeforeDiscovery {
    # Parameters are listed with their position, if they have one. This table is never changed.
    $released = @(
        @{ Cmdlet = 'Clear-CursorJournal'; Parameters = 'ChatId:0 Workspace Before Force WhatIf Confirm' }
        @{ Cmdlet = 'Export-CursorChat'; Parameters = 'ChatId:0 Path:1 Format Force WhatIf' }
        @{ Cmdlet = 'Get-CursorBridge'; Parameters = 'Verbose' }
        @{ Cmdlet = 'Get-CursorChat'; Parameters = 'Workspace:0 Since Active Last IncludeSubagent' }
        @{ Cmdlet = 'Get-CursorFileHistory'; Parameters = 'Path:0 Workspace Since' }
        @{ Cmdlet = 'Get-CursorHandoff'; Parameters = 'Workspace:0 ChatId' }
        @{ Cmdlet = 'Get-CursorJournal'; Parameters = 'Since:0 Until Workspace Role Kind Last Wait' }
        @{ Cmdlet = 'Get-CursorMessage'; Parameters = 'ChatId:0 Role Kind Last IncludeRewound' }
        @{ Cmdlet = 'Get-CursorWorkspace'; Parameters = 'Name:0' }
        @{ Cmdlet = 'Install-CursorBridge'; Parameters = 'Scope NoTask Quiet NoClaude Python IntervalMinutes SessionBrief ClaudeDesktop WhatIf' }
        @{ Cmdlet = 'Measure-CursorJournal'; Parameters = 'Since:0 Until Workspace' }
        @{ Cmdlet = 'Search-CursorChat'; Parameters = 'Query:0 Workspace Since Kind First' }
        @{ Cmdlet = 'Set-CursorBridge'; Parameters = 'CursorPath ExcludeWorkspace Redact WhatIf' }
        @{ Cmdlet = 'Sync-CursorJournal'; Parameters = 'Full' }
        @{ Cmdlet = 'Test-CursorSchema'; Parameters = 'Quiet' }
        @{ Cmdlet = 'Uninstall-CursorBridge'; Parameters = 'KeepData Force WhatIf' }
        @{ Cmdlet = 'Wait-CursorAgent'; Parameters = 'Workspace:0 ChatId Timeout' }
    )
    $shared = 'ChatId ChatName WorkspaceId WorkspacePath'
    $outputs = @(
        @{ Command = 'Get-CursorJournal'; Type = 'Message'; Properties = "$shared MessageId Time TimeIsEstimated Role Kind State Text Tool Status Path Command ExitCode Output" }
        @{ Command = 'Get-CursorChat'; Type = 'Chat'; Properties = "$shared WorkspaceName Subtitle State Created LastActivity MessageCount IsArchived IsSubagent ParentId IsIncomplete Source" }
        @{ Command = 'Measure-CursorJournal'; Type = 'ChatSummary'; Properties = "$shared IsSubagent FirstTime LastTime PromptCount ReplyCount ToolCallCount Asked Files Commands LastReply" }
        @{ Command = 'Search-CursorChat pool'; Type = 'SearchHit'; Properties = "$shared MessageId Time TimeIsEstimated Role MatchedIn State Snippet" }
        @{ Command = 'Get-CursorHandoff'; Type = 'Handoff'; Properties = "$shared Alerts State Evidence LastActivity Goal LatestRequest LatestReply Plan OpenTodos Files Commands OtherChats LeftOut" }
        @{ Command = 'Get-CursorFileHistory pool.py'; Type = 'FileEdit'; Properties = "$shared MessageId Time TimeIsEstimated State Path Tool Status LinesAdded LinesRemoved Prompt Diff" }
        @{ Command = 'Get-CursorWorkspace'; Type = 'Workspace'; Properties = 'WorkspaceId Name WorkspacePath Kind HostName ChatCount LastActivity ActiveChatId' }
        @{ Command = '(Get-CursorHandoff).Files'; Type = 'FileChange'; Properties = 'Path Edits LinesAdded LinesRemoved' }
        @{ Command = '(Get-CursorHandoff).Commands'; Type = 'CommandRun'; Properties = 'Command ExitCode Outcome OutputEnd' }
        @{ Command = 'Sync-CursorJournal'; Type = 'SyncResult'; Properties = 'ChatsRead NewMessages UpdatedMessages JournalLines UnreadableRecords PendingChats Seconds' }
        @{ Command = 'Set-CursorBridge'; Type = 'Settings'; Properties = 'CursorPath ExcludeWorkspace Redact' }
        @{ Command = 'Test-CursorSchema'; Type = 'SchemaReport'; Properties = 'Passed Verdict Findings Stores Unclaimed Versions' }
        @{ Command = '(Test-CursorSchema).Stores'; Type = 'StoreReport'; Properties = 'Kind Files UnreadableFiles Chats Layouts Drafts IncompleteChats UnreadChats UnreadableRecords Summary' }
    )
}

BeforeAll { . (Join-Path $PSScriptRoot 'QuerySupport.ps1') }

Describe 'A script written against release 1.0.0' {
    BeforeAll {
        $scratch = Enter-Scratch
        Add-DemoProfile
    }
    AfterAll { Exit-Scratch $scratch }

    It 'can call <Cmdlet> with <Parameters>' -ForEach $released {
        foreach ($parameter in $Parameters -split ' ') {
            $name, $position = $parameter -split ':'
            $found = (Get-Command $Cmdlet).Parameters[$name]
            $found | Should -Not -BeNullOrEmpty -Because $name
            if ($position) { $found.ParameterSets.Values.Position | Should -Contain ([int]$position) -Because $name }
        }
    }

    It 'gets a <Type> from <Command>, with its properties in their order' -ForEach $outputs {
        $item = @(& ([scriptblock]::Create($Command)))[0]
        $item.PSTypeNames[0] | Should -BeExactly "CursorChatsBridge.$Type"
        "$($item.PSObject.Properties.Name) " | Should -BeLikeExactly "$Properties *"
    }
}
