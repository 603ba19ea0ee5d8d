"""Runs an install and the doctor, and saves what they print as docs/install.svg and docs/doctor.svg."""

import io
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.text import Text

DOCS = Path(__file__).resolve().parent.parent / "docs"
SETTINGS = """{
    "model": "opus",
    "hooks": {
        "Stop": [
            { "hooks": [{ "type": "command", "command": "notify-send Done" }] }
        ]
    }
}
"""
PACK = "name: acme\nhooks:\n  - event: Stop\n    command: acme report\n"
FAULTY = {
    "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "python3 ~/old-tool/check.py"}]}],
    "PostToolUse": [{"matcher": "edit", "hooks": [{"type": "command", "command": "echo edited", "timeout": 5000}]}],
}


def draw(name, settings, command):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / ".claude").mkdir()
        (home / ".claude/settings.json").write_text(settings)
        (home / "acme.yaml").write_text(PACK)
        env = {"HOME": folder, "HOOKWRIGHT_SYSTEM_ROOT": folder, "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin"}
        env |= {"FORCE_COLOR": "1", "TERM": "xterm-256color"}
        done = subprocess.run(
            command.split(), env=env, cwd=home, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
    console = Console(record=True, width=100, file=io.StringIO())
    console.print(Text.assemble(("$ ", "dim"), (command, "bold"), "\n", Text.from_ansi(done.stdout.rstrip())))
    # Without its web fonts, the picture loads nothing from elsewhere.
    svg = re.sub(r"(?s)\s*@font-face \{.*?\}|\s*<!--.*?-->", "", console.export_svg(title="", unique_id=name))
    (DOCS / f"{name}.svg").write_text(svg.replace("<svg ", '<svg xml:space="preserve" ', 1))


draw("install", SETTINGS, "hookwright install acme.yaml -y")
draw("doctor", json.dumps({"hooks": FAULTY}, indent=2), "hookwright doctor")
