"""What is recorded, and the views over it."""

import json
import subprocess
import time

import pytest
from hookwright.common.redact import redact
from hookwright.journal import writer
from hookwright.journal.scrub import scrub_input, scrub_text

S = "Zq8xW3vT7bN1mK5pR9dF"  # stands for a secret
SECRETS = [
    f"printf 'A=1\\nghp_{S}'",
    f'api_key: str = "{S}"',
    f"Authorization: ApiKey {S}",
    f"**Password:** {S}",
    f'password = b"{S}"',
    f'auth=("bob", "{S}")',
    f"PASSWORD=ab,c&{S}",
    f"postgres://me@example.com:a/{S}@db",
    f"KEY={S}",
    f"DB_PASS_PROD={S}",
    f'API_KEY="${{API_KEY:-{S}}}"',
    f'{{"token": ["{S}"]}}',
    f'{{"name":"DB_PASSWORD","value":"{S}"}}',
    f"curl -su {S}: x",
    f"curl -b 'session={S}' x",
    f"keytool -storepass {S}",
    f"IDENTIFIED BY '{S}'",
    f"gh secret set API_KEY --body {S}",
    f"echo {S} | docker login --password-stdin",
    f"<password>{S}</password>",
    f"https://example.com/?a=1&sig={S}",
    f"ghp_{S}{S}",
    f"sk-ant-api03-{S}",
    f"xoxb-{S}",
    f"glpat-{S}",
    f"eyJ{S}.{S}.{S}",
    f"AIza{S}{S}",
    f"npm_{S}{S}",
    f"-----BEGIN OPENSSH PRIVATE KEY-----\n{S}\n-----END OPENSSH PRIVATE KEY-----",
    f"-----BEGIN RSA PRIVATE KEY-----\\n{S}",
    f"curl -H 'Authorization: Bearer {S}'",
    f'-H "authorization: basic {S}=="',
    f"Authorization: {S}",
    f"use Bearer {S} for it",
    f"postgres://app:{S}@db/x",
    f"https://x:p@{S}@example.com",
    f"https://{S}{S}@example.com/x.git",
    f"curl -u me:{S} example.com",
    f"mysql -u root -p{S}",
    f"sshpass -p {S} ssh x",
    f"export API_KEY={S}",
    f'DB_PASSWORD="two words {S}"',
    f"PGPASSWORD='{S}' psql",
    f"docker run --env=GITHUB_TOKEN={S}",
    f"--token {S}",
    f"--client-secret={S}",
    f'{{"apiKey": "{S}"}}',
    f'{{\\"password\\": \\"{S}\\"}}',
    f"password: {S}",
    f"https://example.com/?a=1&access_token={S}&b=2",
    f"aws configure set aws_secret_access_key {S}",
    f"X-Api-Key: {S}",
    f"my password is {S}",
    f"SECRET_KEY_PROD={S}",
    f"Cookie: a=b; session={S}",
]
HARMLESS = [
    'grep -rn "password=" src/ | grep -v "test"',
    "Tests pass: 42 of 42.",
    'git commit -m "auth: fix login"',
    "find . -name '*mysql*' -print",
    "curl -s h; date -u +%H:%M:%S",
    "http://localhost:3000?email=a@example.com",
    "StrictHostKeyChecking=no",
    "docker run -p3306:3306 mysql",
    "pytest test_login.py -p no:cacheprovider",
    "def f(token: str, b)",
    "Basic TypeScript/JavaScript",
    "src/token.py:12:import x",
    "git commit -m 'fix the token parser'",
    "max_tokens=4096",
    "TOKEN=$GITHUB_TOKEN",
    "Authorization: Bearer $TOKEN",
    "ssh git@example.com:22",
    "the bearer of bad news",
    "Basic configuration",
    "monkey=banana",
    "mkdir -p a",
    "sorted(key=len)",
    "docker login --password-stdin",
    "TOKEN_FILE=/run/token",
    '"includeCoAuthoredBy": false',
    "the password is wrong",
]


def test_secrets_are_masked_and_other_text_is_not():
    assert [text for text in SECRETS if S in redact(text)] == []
    assert [redact(text) for text in HARMLESS] == HARMLESS


def test_a_secret_is_masked_before_its_text_is_cut():
    for padding in (1980, 1995, 9975, 9990):
        for filler in ("x " * (padding // 2), f"TOKEN={'y' * (padding - 7)} "):
            assert S[:6] not in scrub_text(f"{filler}ghp_{S}{S} {'z ' * 9000}")


def test_secret_fields_are_masked_at_any_depth():
    given = {
        "token": 12345,
        "env": [{"name": "API_KEY", "value": S}],
        "args": ["--password", S],
        "a": {"b": {"c": {"d": S}}},
    }
    assert S not in str(scrub_input(given)) and "12345" not in str(scrub_input(given))


@pytest.fixture
def a_turn(home):
    home.project()
    home.run("install")
    home.fire("UserPromptSubmit", prompt=f"Tidy up [bold]now[/] \x1b[2J with TOKEN={S}")
    home.bash(f"git reset --hard; echo '|<b>*x*' API_KEY={S}", tool_use_id="1")
    home.fire("PostToolUseFailure", tool_name="Bash", tool_use_id="1", error=f"Exit code 1\n{S}")
    home.fire("PreToolUse", tool_name="Write", tool_use_id="2", tool_input={"file_path": "a.py", "content": S})
    home.fire("PostToolUse", tool_name="Write", tool_use_id="2", tool_response=S)
    home.bash(f"cat .env; wget --password {S} example.com")
    home.fire("Stop", last_assistant_message=f"Done with ghp_{S}{S}. 😀 \\ud83d \ud83d")
    home.fire(
        "PreToolUse",
        "codex",
        session_id="other",
        tool_name="apply_patch",
        tool_input={"command": f"*** Add File: b.py\n+{S}"},
    )


def test_no_secret_reaches_the_disk(home, a_turn):
    files = [path for path in home.state.rglob("*") if path.is_file()]
    assert [
        path for path in files if S.lower().encode() in path.read_bytes().lower() or path.stat().st_mode & 0o077
    ] == []
    assert [record["v"] for record in home.records()] == [1] * 8


def test_the_timeline_shows_a_turn_and_filters(home, a_turn):
    text = home.run("timeline").stdout
    for words in (
        "> Tidy up [bold]now[/] \\x1b[2J",
        "[deny: git-discard, in shadow]  (failed)",
        "write a.py",
        "< Done with",
    ):
        assert words in text

    def calls(*filters):
        return [len(turn["calls"]) for turn in home.json("timeline", *filters)["turns"]]

    assert (calls(), calls("--session", "oth"), calls("--path", "a.py"), calls("--project", "project")) == (
        [3, 1],
        [1],
        [1],
        [3, 1],
    )
    assert calls("--project", "/elsewhere") == calls("--since", "2999-01-01") == []


def test_the_report_holds_no_input_unless_asked(home, a_turn):
    text = home.run("report").stdout
    assert "| Bash | 0 | 1 | 1 |" in text and "| secret-files | 1 | This file" in text and "p95" in text
    assert "| git-discard | deny | 1 | This throws" in text.partition("would have stopped")[2]
    assert "reset --hard" not in text and str(home.path) not in text + home.run("report", "--json").stdout
    home.run("report", "--with-inputs", "--out", "report.md")
    assert "echo '\\|&lt;b&gt;\\*x\\*'" in (home.cwd / "report.md").read_text()


def test_fixtures_replay_until_the_policy_changes(home, a_turn):
    home.bash(f"cat .env; wget --password {S} example.com", session_id="again")
    for _ in range(2):
        home.run("fixtures", "--out", "cases", "--max", "3")
    assert [json.loads(path.read_text())["verdict"] for path in sorted((home.cwd / "cases").iterdir())] == [
        "deny",
        "ask",
        "allow",
    ]
    assert "3 cases, 0 changed" in home.run("replay", "cases").stdout
    home.write(".hookwright/policy.yaml", "rules: [{id: secret-files, enabled: false}]")
    assert [(case["was"], case["now"]) for case in home.json("replay", "cases", code=1)["changed"]] == [
        ("ask", "allow")
    ]


def test_parallel_hooks_never_tear_a_line(home):
    home.run("install")
    hooks = [
        subprocess.Popen(["sh", "-c", home.entry("UserPromptSubmit")], stdin=subprocess.PIPE, env=home.env)
        for _ in range(16)
    ]
    for number, hook in enumerate(hooks):
        hook.stdin.write(json.dumps({"session_id": "s", "prompt": f"{number} " + "é😀" * 900}).encode())
        hook.stdin.close()
    assert [hook.wait() for hook in hooks] == [0] * 16
    assert sorted(int(record["text"].split()[0]) for record in home.records()) == list(range(16))


def test_readers_count_bad_lines_and_go_on(home, a_turn):
    with next((home.state / "journal").iterdir()).open("ab") as file:
        file.write(b'\xff\n[1]\n{"v": 1, "time": 5}\n{"v":1,"time":"2999-01-01T00:00:00.000Z","ms":"x"}\n{"v":1,"ti')
    home.bash("ls")
    report = home.json("report")
    assert (report["bad_lines"], report["calls"]) == (5, 5)
    for command in ("timeline", "status"):
        assert "5 unreadable lines" in home.run(command).stderr


def test_old_days_go_only_when_the_user_says_so(home):
    home.run("install")
    for age in (400, 3):
        writer.append(str(home.state), {"event": "Stop"}, time.time() - age * writer.DAY)
    home.fire("SessionStart")
    assert len(home.records()) == 3
    home.write(".hookwright/policy.yaml", "keep_days: 30")
    home.fire("SessionStart")
    assert [record["event"] for record in home.records()] == ["Stop", "SessionStart", "SessionStart"]
