BeforeDiscovery {
    # Items is the reply's list, or empty for the reply itself.
    $questions = @(
        @{ Command = 'Get-CursorWorkspace'; Tool = 'list_workspaces'; Arguments = @{}; Items = 'workspaces'; Fields = 'WorkspaceId ChatCount' }
        @{ Command = 'Get-CursorChat shop'; Tool = 'list_chats'; Arguments = @{ workspace = 'shop' }; Items = 'chats'; Fields = 'ChatId MessageCount' }
        @{ Command = 'Get-CursorMessage 7c1e'; Tool = 'get_chat'; Arguments = @{ composer_id = '7c1e' }; Items = 'messages'; Fields = 'MessageId Text' }
        @{ Command = 'Get-CursorChat shop -Active | Get-CursorMessage'; Tool = 'get_active_chat'; Arguments = @{ workspace = 'shop' }; Items = 'messages'; Fields = 'MessageId' }
        @{ Command = 'Get-CursorJournal -Since 3h -Kind prompt'; Tool = 'get_journal'; Arguments = @{ since = '3h'; kind = 'prompt' }; Items = 'entries'; Fields = 'ChatId Text' }
        @{ Command = 'Measure-CursorJournal -Since 1d -Workspace shop | Sort-Object LastTime -Descending'; Tool = 'get_journal_summary'; Arguments = @{ since = '1d'; workspace = 'shop' }; Items = 'chats'; Fields = 'ChatId Asked Commands' }
        @{ Command = 'Search-CursorChat pool'; Tool = 'search_chats'; Arguments = @{ query = 'pool'; workspace = '*' }; Items = 'matches'; Fields = 'MessageId Snippet' }
        @{ Command = 'Find-CursorChat leaking pool'; Tool = 'search_chats'; Arguments = @{ query = 'leaking pool'; workspace = '*' }; Items = 'chats'; Fields = 'ChatId MessageId HitCount' }
        @{ Command = 'Get-CursorHandoff 3f9b20c4'; Tool = 'get_handoff'; Arguments = @{ workspace = '3f9b20c4' }; Items = ''; Fields = 'ChatId State Goal' }
        @{ Command = 'Wait-CursorAgent shop -Timeout 0'; Tool = 'wait_for_agent'; Arguments = @{ workspace = 'shop'; timeout_seconds = 0 }; Items = ''; Fields = 'ChatId State Alerts' }
        @{ Command = 'Get-CursorAgent'; Tool = 'list_agents'; Arguments = @{ workspace = '*' }; Items = 'agents'; Fields = 'ChatId Activity Files' }
        @{ Command = 'Get-CursorFileHistory pool.py'; Tool = 'get_file_history'; Arguments = @{ path = 'pool.py'; workspace = '*' }; Items = 'edits'; Fields = 'MessageId Diff' }
        @{ Command = 'Get-CursorChange shop'; Tool = 'get_changes'; Arguments = @{ workspace = 'shop' }; Items = 'files'; Fields = 'Path Change Diff' }
        @{ Command = 'Get-CursorRisk shop -Since 1d'; Tool = 'get_risks'; Arguments = @{ workspace = 'shop'; since = '1d' }; Items = 'risks'; Fields = 'MessageId Kind Evidence' }
    )
}

BeforeAll { . (Join-Path $PSScriptRoot 'QuerySupport.ps1') }

Describe 'The same question' {
    BeforeAll {
        $scratch = Enter-Scratch
        Add-DemoProfile
        $ask = @'
import json, pathlib, sys
sys.path.append(sys.argv[1])
from support.mcp_client import serving
with serving(pathlib.Path.home()) as server:
    print(json.dumps(server.call(sys.argv[2], **json.loads(sys.argv[3]))))
'@
    }
    AfterAll { Exit-Scratch $scratch }

    It 'gives the same items through <Command> and <Tool>' -ForEach $questions {
        $objects = @(& ([scriptblock]::Create($Command)))
        $reply = ConvertFrom-Json (Invoke-TestPython $ask (Join-Path $ProjectRoot 'tests'), $Tool, (ConvertTo-Json $Arguments -Compress))
        $listed = @(if ($Items) { $reply.$Items } else { $reply })
        $objects | Should -Not -BeNullOrEmpty
        foreach ($field in $Fields -split ' ') {
            $name = ($field -replace '^ChatId', 'ComposerId' -creplace '(?<=.)[A-Z]', '_$0').ToLowerInvariant()
            @($listed | ForEach-Object { $_.$name -join '|' }) | Should -BeExactly @($objects | ForEach-Object { $_.$field -join '|' }) -Because $field
        }
    }
}
