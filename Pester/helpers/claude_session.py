"""Runs a session of the real Claude Code in this folder, against a stand-in for the model that calls one tool.

``claude_session.py CLAUDE TOOL`` prints, as JSON, what the model was shown first and what the tool gave it.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from support.model_api import model_that_calls, tool_results

claude, tool = sys.argv[1:]
with model_that_calls(tool, {}) as (address, requests):
    subprocess.run(
        [claude, "-p", "Hello", "--allowedTools", tool],
        env=os.environ | {"ANTHROPIC_API_KEY": "none", "ANTHROPIC_BASE_URL": address},
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        check=True,
    )
opening = next(request for request in requests if request.get("tools"))
print(json.dumps({"Opening": json.dumps(opening["messages"]), "Result": json.dumps(tool_results(requests[-1]))}))
