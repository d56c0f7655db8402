name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.os }}, ${{ matrix.powershell }}, Python ${{ matrix.python }}, ${{ matrix.mcp }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, powershell: powershell, python: "3.10", mcp: "mcp==1.*" }
          - { os: windows-latest, powershell: powershell, python: "3.13", mcp: "mcp==2.*" }
          - { os: windows-latest, powershell: pwsh, python: "3.13", mcp: "mcp==2.*" }
          - { os: macos-latest, powershell: pwsh, python: "3.13", mcp: "mcp==2.*" }
          - { os: ubuntu-latest, powershell: pwsh, python: "3.10", mcp: "mcp==1.*" }
          - { os: ubuntu-latest, powershell: pwsh, python: "3.14", mcp: "mcp==2.*" }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Run the checks
        # Not from pwsh, whose module path would hide the modules of Windows PowerShell.
        shell: bash
        env:
          POWERSHELL: ${{ matrix.powershell }}
          MCP: ${{ matrix.mcp }}
        run: |
          python -m pip install -r python/requirements.txt "$MCP" pytest pytest-xdist ruff mypy
          CURSOR_BRIDGE_PYTHON=$(python -c 'import sys; print(sys.executable, end="")')
          export CURSOR_BRIDGE_PYTHON
          "$POWERSHELL" -NoProfile -NonInteractive -ExecutionPolicy Bypass -File scripts/test.ps1 -Only ruff,mypy,pytest,pester

  analyzer:
    name: PSScriptAnalyzer
    runs-on: windows-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - name: Analyze
        shell: pwsh
        run: ./scripts/test.ps1 -Only analyzer
