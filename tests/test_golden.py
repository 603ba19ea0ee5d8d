"""Runs the cases in golden/. docs/architecture.md describes their format."""

import re
import shutil

import pytest
from hookwright.installer.packs.placeholders import machine_values
from support import PACKS, ROOT

CASES = sorted(path.parent for path in (ROOT / "golden").glob("*/transcript.txt"))


class Case:
    def __init__(self, folder, home, update):
        self.folder, self.home, self.update = folder, home, update
        values = machine_values(home.machine, home.path)
        self.spellings = {
            values["python_path"]: "/python/site-packages",
            values["python"]: "/python/bin/python3",
            str(home.system): "/system",
            str(home.path.parent): "/home",
            str(PACKS): "/packs",
        }
        home.env |= {"PACKS": str(PACKS), "SYSTEM": str(home.system)}
        before = folder / "before"
        for path in before.rglob("*"):
            if path.is_file():
                home.write(path.relative_to(before), path.read_bytes().replace(b"/home/user", bytes(home.path)))

    def neutral(self, data):
        for real, stand_in in self.spellings.items():
            data = data.replace(real.encode(), stand_in.encode())
        return re.sub(rb"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", b"DATE TIME", data)

    def run(self, command):
        done = self.home.sh(f"exec 2>&1; {command}")
        if done.returncode:
            return f"{done.stdout}[exit {done.returncode}]\n"
        return done.stdout

    def expect(self, name, files):
        """Compares as bytes, or with --update-golden rewrites."""
        root = self.folder / name
        if self.update:
            shutil.rmtree(root, ignore_errors=True)
            for path, data in files.items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                (root / path).write_bytes(data)
        assert files == {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    def changes_since(self, original):
        now = self.home.snapshot()
        changed = {
            name: self.neutral(data)
            for name, (data, *_) in now.items()
            if isinstance(data, bytes) and now[name] != original.get(name)
        }
        return changed | {f"{name}.deleted": b"" for name in original.keys() - now.keys()}


@pytest.fixture
def home_name():
    return "user"


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_golden(folder, home, request):
    case = Case(folder, home, request.config.getoption("--update-golden"))
    transcript = folder / "transcript.txt"
    commands = [line[2:] for line in transcript.read_text().splitlines() if line.startswith("$ ")]
    ours = [command for command in commands if re.search(r"(^|&& |=\S+ )hookwright ", command)]
    output, original, before_last = "", None, None
    for command in commands:
        if command in ours:
            before_last = home.snapshot()
            original = before_last if original is None else original
        output += f"$ {command}\n{case.run(command)}"

    actual = case.neutral(output.encode())
    assert "Traceback" not in output
    if case.update:
        transcript.write_bytes(actual)
    assert actual.decode() == transcript.read_text()
    case.expect("after", case.changes_since(original))

    if "hookwright restore" not in ours[-1]:
        settled = home.snapshot(state=True, stamps=True)
        case.run(ours[-1])
        assert home.snapshot(state=True, stamps=True) == settled, "doing it again must write nothing"

    if "hookwright doctor" in ours[-1]:
        if home.snapshot() != before_last:
            home.run("restore", "-y")
        assert home.snapshot() == before_last
        return
    for command in dict.fromkeys(ours):
        prefix, scope = command.partition("hookwright ")[0], re.search(r"--scope \w+|$", command)[0]
        case.run(f"{prefix}hookwright uninstall -y --primers {scope}")
    if (folder / "uninstalled").exists():  # someone else changed a file in between, and that stays
        case.expect("uninstalled", case.changes_since(original))
    else:
        assert home.snapshot() == original
    assert not any((home.state / name).exists() for name in ("packs", "projects", "in-progress"))
