"""Runs one turn of a real agent, with a dummy key, against the mock model."""

import json
import os
import re
import shutil
import signal
import subprocess

from mock_model import MockModel

NODE_FOLDER = os.path.dirname(shutil.which("node") or "")  # before any test replaces the environment
PROMPT = "Run the command."
SHELL_TOOLS = {
    "claude": ("Bash", "command", {}),
    "codex": ("exec_command", "cmd", {}),
    "gemini": ("run_shell_command", "command", {}),
    "qwen": ("run_shell_command", "command", {}),
    "copilot": ("bash", "command", {"description": "a call"}),
    "droid": ("Execute", "command", {"summary": "a call", "riskLevel": "low", "riskLevelReason": "scripted"}),
}
RUNNABLE = list(SHELL_TOOLS)


class Clients:
    def __init__(self, home, installed):
        self.home = home
        self.modules = installed / "node_modules"
        scratch = home.write("../scratch/.keep", "").parent
        path = f"{NODE_FOLDER}:{home.env['PATH']}:/usr/bin:/bin"
        self.env = {
            "PATH": path,
            "TMPDIR": str(scratch),
            "XDG_RUNTIME_DIR": str(scratch),
            "TERM": "dumb",
            "MOCK_KEY": "dummy",
        }

    def turn(self, agent, command, closing="Done.", status=200, asking=False):
        """Returns what the model was told about the command. With `asking`, the agent wants permission for it."""
        tool, key, extra = SHELL_TOOLS[agent]
        with MockModel(tool, {key: command, **extra}, closing, status) as model:
            argv, env = getattr(self, f"_{agent}")(model.url, asking)
            with self._start(argv, env, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT) as client:
                try:
                    self.output = client.communicate(timeout=180)[0]
                except subprocess.TimeoutExpired:
                    os.killpg(client.pid, signal.SIGKILL)
                    raise
        return model.tool_result

    def _start(self, argv, env, **streams):
        env = self.home.env | self.env | env
        return subprocess.Popen(
            argv, cwd=self.home.cwd, env=env, stdout=subprocess.PIPE, text=True, start_new_session=True, **streams
        )

    def _claude(self, url, asking):
        env = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy"}
        env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_MAX_RETRIES": "0"}
        program = next(self.modules.glob("@anthropic-ai/claude-code-*/claude"))
        permission = [] if asking else ["--allowedTools", "Bash"]
        return [program, "-p", PROMPT, *permission], env

    def _codex(self, url, asking):
        provider = f'{{name="mock",base_url="{url}/v1",wire_api="responses",env_key="MOCK_KEY",request_max_retries=0}}'
        settings = [f"model_providers.mock={provider}", 'model_provider="mock"', 'model="mock-model"']
        settings += ["analytics.enabled=false", "features.plugins=false"]
        if asking:
            self.home.write(".codex/rules/ask.rules", 'prefix_rule(pattern=["touch"], decision="prompt")\n')
            settings += ['approval_policy="on-request"', 'approvals_reviewer="auto_review"']
        flags = [word for setting in settings for word in ("-c", setting)]
        return [self.modules / ".bin/codex", "exec", "--sandbox", "danger-full-access", *flags, PROMPT], {}

    def _gemini(self, url, asking):
        settings = self.home / ".gemini/settings.json"
        chosen = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.home.write(settings, chosen | (self.home.load(settings) if settings.exists() else {}))
        env = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url}
        env |= {"GEMINI_CLI_NO_RELAUNCH": "true", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        return [self.modules / ".bin/gemini", "-m", "gemini-2.5-flash", "-p", PROMPT, "--approval-mode", "yolo"], env

    def _qwen(self, url, asking):
        env = {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "mock-model"}
        argv = [self.modules / ".bin/qwen", "--auth-type", "openai", "-p", PROMPT, "--approval-mode", "yolo"]
        return argv, env | {"QWEN_USAGE_STATISTICS_ENABLED": "false"}

    def _copilot(self, url, asking):
        env = {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_PROVIDER_API_KEY": "dummy"}
        env |= {"COPILOT_MODEL": "mock-model", "COPILOT_ALLOW_ALL": "true"}
        return [self.modules / ".bin/copilot", "-p", PROMPT, "--no-auto-update", "--allow-all-tools"], env

    def _droid(self, url, asking):
        model = {"model": "mock-model", "id": "custom:mock-model-0", "index": 0, "displayName": "mock-model"}
        model |= {"baseUrl": f"{url}/v1", "apiKey": "dummy", "provider": "generic-chat-completion-api"}
        settings = self.home.write("../scratch/droid.json", {"customModels": [model]})
        program = next(self.modules.glob("@factory/cli-*/bin/droid"))
        argv = [program, "exec", "--settings", settings, "-m", model["id"], "--auto", "high", PROMPT]
        return argv, {"FACTORY_API_KEY": "dummy", "FACTORY_DROID_AUTO_UPDATE_ENABLED": "false"}

    def codex_hooks(self):
        """Codex's own `hooks/list`."""
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.home.cwd)]}},
        ]
        argv = [
            self.modules / ".bin/codex",
            "-c",
            "analytics.enabled=false",
            "-c",
            "features.plugins=false",
            "app-server",
        ]
        with self._start(argv, {}, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            reply = next((reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2), {})
        return reply["result"]["data"][0]["hooks"] if "result" in reply else []

    def approve_in_codex(self):
        """What a user does in Codex's review. hookwright itself never writes this."""
        config = self.home / ".codex/config.toml"
        new = [hook for hook in self.codex_hooks() if hook["trustStatus"] in ("untrusted", "modified")]
        text = config.read_text() if config.exists() else ""
        for hook in new:
            text = re.sub(rf"\n\[hooks\.state\.{re.escape(json.dumps(hook['key']))}\]\n.*\n", "", text)
        tables = [
            f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n' for hook in new
        ]
        self.home.write(config, text + "".join(tables))

    def prepare(self, agent):
        """The steps that an install leaves to the user."""
        if agent == "codex":
            config = self.home / ".codex/config.toml"
            trust = f'\n[projects.{json.dumps(str(self.home.cwd))}]\ntrust_level = "trusted"\n'
            text = config.read_text() if config.exists() else ""
            if trust not in text:
                self.home.write(config, text + trust)
            self.approve_in_codex()
