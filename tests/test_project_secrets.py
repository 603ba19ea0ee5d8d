"""No secret reaches a project's files."""

import pytest

WEBHOOK = "https://hooks.slack.com/services/T000/B000/PRIVATE123456789012"
RANDOM = "https://push.example/PRIVATE4f9a8c7e1b2d3f4a5"


def install(home, hook, value, scope="project", name="token", code=0, **keys):
    pack = home.write("pack.json", {"name": "a", "vars": {name: None}, "hooks": [{"event": "Stop"} | hook]} | keys)
    home.project()
    options = ["--agent", "claude", "--scope", scope, "--set", f"{name}={value}", "--primers"]
    return home.run("install", pack, *options, code=code)


def in_project(home):
    return b"".join(path.read_bytes() for path in home.cwd.rglob("*") if path.is_file())


@pytest.mark.parametrize("scope", ["project", "local"])
@pytest.mark.parametrize(
    ("name", "value", "hook"),
    [
        ("token", "PRIVATE", {"command": "echo {{token}}"}),
        ("api_key", "PRIVATE", {"command": "echo", "args": ["{{api_key}}"]}),
        ("key", "PRIVATE", {"command": "echo {{key}}"}),
        ("pat", "PRIVATE", {"command": "echo {{pat}}"}),
        ("target", WEBHOOK, {"command": "echo {{target}}"}),
        ("target", RANDOM, {"command": "echo {{target}}"}),
        ("webhook", "https://push.example/PRIVATE", {"command": "echo {{webhook}}"}),
        ("value", "PRIVATE", {"command": "echo --password {{value}}"}),
        ("unused", "PRIVATE", {"command": "API_TOKEN=PRIVATE sh -c 'echo $API_TOKEN'"}),
    ],
)
def test_a_command_with_a_secret_runs_from_the_state_folder(home, scope, name, value, hook):
    install(home, hook, value, scope, name)
    assert b"PRIVATE" not in in_project(home)
    assert home.sh(home.entry("Stop", scope=scope)).stdout.endswith(f"{value}\n")


@pytest.mark.parametrize(
    ("hook", "keys"),
    [
        ({"type": "http", "url": "https://a.example/", "headers": {"X-Team": "{{token}}"}}, {}),
        ({"type": "http", "url": "https://a.example/", "headers": {"X-Api-Key": "PRIVATE"}}, {}),
        ({"type": "http", "url": "https://a.example/?t={{token}}"}, {}),
        ({"type": "http", "url": WEBHOOK}, {}),
        ({"type": "prompt", "prompt": "Use {{token}}"}, {}),
        ({"type": "mcp_tool", "server": "s", "tool": "t", "input": {"a": [{"b": "{{token}}"}]}}, {}),
        ({"type": "mcp_tool", "server": "s", "tool": "t", "input": {"password": 12345678}}, {}),
        ({"command": "true", "statusMessage": "as {{token}}"}, {}),
        ({"command": "true", "matcher": "a{{token}}"}, {}),
        ({"command": "true"}, {"primer": "Log in with {{token}}."}),
    ],
)
def test_a_secret_in_any_other_field_is_refused(home, hook, keys):
    error = install(home, hook, "PRIVATE", code=1, **keys).stderr
    assert "would put a secret into the project" in error and "PRIVATE" not in error
    assert b"PRIVATE" not in in_project(home) and not home.state.exists()


def test_a_reference_to_a_variable_is_no_secret(home):
    headers = {"Authorization": "Bearer {{token}}"}
    install(home, {"type": "http", "url": "https://a.example/", "headers": headers}, "$ACME_TOKEN")
    assert b"Bearer $ACME_TOKEN" in in_project(home)


def test_arguments_that_move_into_the_stub_still_name_the_project(home):
    install(home, {"command": "echo", "args": ["${CLAUDE_PROJECT_DIR}/a", "{{token}}"]}, "x")
    done = home.sh(home.entry("Stop", scope="project"), env={"CLAUDE_PROJECT_DIR": str(home.cwd)})
    assert done.stdout == f"{home.cwd}/a x\n"


def test_a_password_that_starts_with_a_dollar_sign_is_no_reference(home):
    install(home, {"type": "http", "url": "https://a.example/{{token}}"}, "$ecret99", code=1)


def test_a_default_and_a_commit_are_no_secrets(home):
    variables = {"webhook": "http://localhost:4000/events", "base_sha": None}
    hook = {"type": "http", "url": "{{webhook}}/{{base_sha}}"}
    install(home, hook, "1a2b" * 10, name="base_sha", vars=variables)
    assert b"http://localhost:4000/events/1a2b" in in_project(home)
