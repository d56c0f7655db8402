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
          - { os: windows-latest, powershell: powershell, python: "3.14", mcp: "mcp==2.*" }
          - { os: windows-latest, powershell: pwsh, python: "3.14", mcp: "mcp==2.*" }
          - { os: macos-latest, powershell: pwsh, python: "3.14", mcp: "mcp==2.*" }
          - { os: ubuntu-latest, powershell: pwsh, python: "3.10", mcp: "mcp==1.*" }
          - { os: ubuntu-latest, powershell: pwsh, python: "3.14", mcp: "mcp==2.*" }
    steps:
      - uses: actions/checkout@v5
        with:
          # Tests install earlier releases from the history.
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install a Japanese font for Chromium
        if: runner.os == 'Linux'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq --no-install-recommends fonts-noto-cjk
      - name: Leave out the browser tests, which have never run off Linux
        if: runner.os != 'Linux'
        shell: bash
        run: echo 'PYTEST_ADDOPTS=-m "not needs_browser"' >>"$GITHUB_ENV"
      - name: Run the checks
        # Not from pwsh, whose module path would hide the modules of Windows PowerShell.
        shell: bash
        env:
          POWERSHELL: ${{ matrix.powershell }}
          MCP: ${{ matrix.mcp }}
        run: |
          python -m pip install -r python/requirements.txt "$MCP" uv hatchling pytest pytest-xdist ruff mypy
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
