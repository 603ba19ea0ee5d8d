"""What well-known programs do with their arguments: which command they run, or which script."""

from __future__ import annotations

from .model import UNKNOWN, Command, Word, resolve, split_fields, split_options
from .outputs import found_by, output_of

SHELLS = ("sh", "bash", "dash", "zsh", "ksh", "ash", "fish")
BUILTINS = frozenset(
    ": . [ alias break builtin cd command continue declare disown echo eval exec exit export false getopts hash "
    "kill let local popd printf pushd pwd read readonly return set shift shopt source test time trap true type "
    "ulimit umask unset wait".split()
)

# Programs that run the rest of their arguments, and those of their options that take a value.
_WRAPPERS = {
    "arch": "-arch",
    "caffeinate": "-t -w",
    "doas": "-u -C",
    "env": "-u --unset -C --chdir -S",
    "exec": "-a",
    "flock": "-w -E --timeout",
    "ionice": "-c -n",
    "nice": "-n --adjustment",
    "stdbuf": "-i -o -e",
    "strace": "-e -o -p -s",
    "sudo": "-u -g -h -p -C -D -r -t -U --user --group --chdir",
    "time": "-f -o",
    "timeout": "-s -k --signal --kill-after",
    "xargs": "-I -J -R -S -n -P -L -s -d -E -a --max-args --max-procs --delimiter --arg-file",
    **dict.fromkeys("builtin busybox chronic command coproc nocorrect noglob nohup setsid taskset".split(), ""),
}
# Likewise, but they bring programs of their own, so that ours is not the PATH that counts.
_RUNNERS = {
    "uv run": "--with --python -p --project --directory --env-file --extra --group --package --with-requirements",
    "uvx": "--from --with --python -p",
    "npx": "-p --package",
    "bunx": "-p --package",
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "pipx run", "pixi run"), ""),
    **dict.fromkeys(("bundle exec", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), ""),
    "conda run": "-n --name -p --prefix",
}
_WITH_OWN_OPERAND = ("flock", "taskset", "timeout")  # wrappers that take a file, a mask or a time before the command
_GIVEN_SHELL_TEXT = ("eval", "git", "script", "ssh", "su", "trap")
_CONTAINER_TOOLS = ("docker", "podman", "nerdctl", "docker-compose", "kubectl", "oc")
_CONTAINER_OPTIONS = "-e --env -u --user -w --workdir -n --namespace -c --container --context -f --file -p -H"
_SSH_OPTIONS = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
_WATCH_OPTIONS = "-n --interval"


class _Interpreter:
    """Its options that take a value: those that give the program itself, and the others."""

    def __init__(self, code: str = "", other: str = "") -> None:
        self.code_options = code
        self.valued_options = f"{code} {other}"


_INTERPRETERS = {
    "python": _Interpreter(code="-c -m", other="-W -X"),
    "node": _Interpreter(code="-e --eval -p --print", other="-r --require --import --loader --env-file"),
    "bun": _Interpreter(code="-e --eval", other="--cwd --preload"),
    "deno": _Interpreter(other="--config"),
    "tsx": _Interpreter(code="-e"),
    "ruby": _Interpreter(code="-e", other="-r -I"),
    "perl": _Interpreter(code="-e -E", other="-I -M"),
    "php": _Interpreter(code="-r", other="-d"),
    "lua": _Interpreter(code="-e", other="-l"),
    "pwsh": _Interpreter(code="-c -Command -command", other="-ExecutionPolicy"),
    "powershell": _Interpreter(code="-c -Command -command", other="-ExecutionPolicy"),
}
SCRIPT_SUFFIXES = (".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".ps1")


def language(command: Command) -> str:
    """The interpreter's name without its version, `sh` for any shell, or nothing."""
    if command.program in SHELLS or command.name in ("source", ".", "eval"):
        return "sh"
    name = command.program.rstrip("0123456789.")
    return name if name in _INTERPRETERS else ""


def wrapped(command: Command, variables: dict[str, str]) -> list[Command]:
    """The commands that this one runs. Sets its `script` or `code` if it is an interpreter."""
    name = command.program
    args = command.words[1:]
    if name in _WRAPPERS:
        return _unwrap(command, variables)
    if name in _RUNNERS:
        return _run_in_environment(command, args, _RUNNERS[name])
    if args and (subcommand := f"{name} {args[0].text}") in _RUNNERS:
        return _run_in_environment(command, args[1:], _RUNNERS[subcommand])
    if name in _CONTAINER_TOOLS:
        return _run_in_container(command)
    if name == "find":
        return _run_by_find(command)
    if name == "parallel":
        return _run_by_parallel(command)
    if name == "watch":
        return _run_by_watch(command, variables)
    if name in _GIVEN_SHELL_TEXT:
        _set_shell_text(command, variables)
    elif language(command):
        return _interpret(command, variables)
    return []


def _inner(command: Command, words: list[Word], cwd: str = "") -> Command:
    inner = Command(words, cwd or command.cwd, command)
    inner.stdin = command.stdin
    inner.piped_from = command.piped_from
    return inner


def _after_options(words: list[Word], valued: str = "") -> list[Word]:
    _, operands = split_options(words, valued, stop=True)
    return operands


def _joined(words: list[Word]) -> Word | None:
    if not words:
        return None
    sources = [source for word in words for source in word.sources]
    return Word(" ".join(word.text for word in words), sources=sources)


def _input(command: Command, variables: dict[str, str]) -> Word | None:
    if command.stdin or not command.piped_from:
        return command.stdin
    return Word(output_of(command.piped_from[-1], variables), sources=command.piped_from)


def _unwrap(command: Command, variables: dict[str, str]) -> list[Command]:
    name = command.program
    options, words = split_options(command.words[1:], _WRAPPERS[name], stop=True)
    if name in _WITH_OWN_OPERAND:
        words = words[1:]
    if name == "command" and ("-v" in options or "-V" in options):
        return []
    if name == "env" and "-S" in options:
        command.code = _joined([options["-S"], *words])
        return []
    changes_user = name in ("sudo", "doas")
    if changes_user and not words:  # `sudo -i` is a shell
        command.code = _input(command, variables)
    environment: list[str] = []
    while words and _sets_environment(words[0].text):
        environment.append(words.pop(0).text)
    if name == "xargs" and words:
        words = _filled_by_xargs(command, options, words, variables)
    folder = options.get("--chdir") or options.get("-C" if name == "env" else "-D")
    inner = _inner(command, words, resolve(folder.text, command.cwd) if folder else "")
    inner.uses_initial_path = not changes_user and not any(text.startswith("PATH=") for text in environment)
    return [inner]


def _sets_environment(text: str) -> bool:
    """An assignment, or the `-` with which env clears all variables."""
    name, equals, _ = text.partition("=")
    return text == "-" or (bool(equals) and name.isidentifier())


def _filled_by_xargs(
    command: Command, options: dict[str, Word], template: list[Word], variables: dict[str, str]
) -> list[Word]:
    fed = output_of(command.piped_from[-1], variables) if command.piped_from else UNKNOWN
    placeholder = options.get("-I") or options.get("-J") or Word("")
    return _filled(template, placeholder.text, [Word(field) for field in split_fields(fed)])


def _filled(template: list[Word], placeholder: str, items: list[Word]) -> list[Word]:
    """The template with the items in the placeholder's place, or else at its end."""
    if not placeholder or not any(placeholder in word.text for word in template):
        return template + items
    filled: list[Word] = []
    for word in template:
        if placeholder in word.text:
            filled += [word.with_text(word.text.replace(placeholder, item.text)) for item in items[:16]]
        else:
            filled.append(word)
    return filled


def _run_in_environment(command: Command, args: list[Word], valued: str) -> list[Command]:
    options, words = split_options(args, valued, stop=True)
    folder = options.get("--directory")
    if words and not folder and ("--script" in options or words[0].text.endswith(".py")):
        command.script = words[0]
        return []
    inner = _inner(command, words, resolve(folder.text, command.cwd) if folder else "")
    inner.uses_initial_path = False
    return [inner]


def _run_in_container(command: Command) -> list[Command]:
    def next_operand(words: list[Word]) -> tuple[str, list[Word]]:
        first, *rest = _after_options(words, _CONTAINER_OPTIONS) or [Word("")]
        return first.text, rest

    verb, words = next_operand(command.words[1:])
    in_compose = verb == "compose" or command.program == "docker-compose"
    if verb == "compose":
        verb, words = next_operand(words)
    if verb != "exec" and not (verb == "run" and in_compose):
        return []
    command.remote = True
    _container, words = next_operand(words)
    return [_inner(command, _after_options(words, _CONTAINER_OPTIONS), cwd=UNKNOWN)]


def _run_by_find(command: Command) -> list[Command]:
    actions = _find_actions(command)
    found = found_by(command) if actions else []
    commands: list[Command] = []
    for action in actions:
        if any("{}" in word.text for word in action):
            action = _filled(action, "{}", found)
        commands.append(_inner(command, [Word(word.text, word.raw, glob="*" in word.text) for word in action]))
    return commands


def _find_actions(command: Command) -> list[list[Word]]:
    actions: list[list[Word]] = []
    collecting = False
    for word in command.words:
        if not collecting and word.text in ("-exec", "-execdir", "-ok", "-okdir"):
            collecting = True
            actions.append([])
        elif word.text in (";", "+"):
            collecting = False
        elif collecting:
            actions[-1].append(word)
    return actions


def _run_by_parallel(command: Command) -> list[Command]:
    words = _after_options(command.words[1:], "-j --jobs -n -N")
    separator = next((index for index, word in enumerate(words) if word.text.startswith(":::")), len(words))
    items = words[separator + 1 :] or [Word(UNKNOWN)]
    return [_inner(command, _filled(words[:separator], "{}", items))]


def _run_by_watch(command: Command, variables: dict[str, str]) -> list[Command]:
    words = _after_options(command.words[1:], _WATCH_OPTIONS)
    if len(words) > 1:
        return [_inner(command, words)]
    _set_shell_text(command, variables)
    return []


def _set_shell_text(command: Command, variables: dict[str, str]) -> None:
    """For programs that hand some of their arguments, or their input, to a shell."""
    args = command.words[1:]
    match command.program:
        case "ssh":
            command.remote = True
            after_host = _after_options(args, _SSH_OPTIONS)[1:]
            command.code = _joined(after_host) or _input(command, variables)
        case "git" if command.args[:2] == ["submodule", "foreach"]:
            command.code = _joined(_after_options(args[2:]))
        case "eval" | "watch":
            command.code = _joined(_after_options(args, _WATCH_OPTIONS))
        case "trap":
            command.code = _joined(args[:1])
        case "su" | "script":
            options, _ = split_options(args, "-c --command")
            command.code = options.get("-c") or _input(command, variables)
        case _:
            pass


def _interpret(command: Command, variables: dict[str, str]) -> list[Command]:
    if command.program in SHELLS:
        _start_shell(command, variables)
    elif command.name in ("source", "."):
        _set_program(command, command.words[1:], variables)
    else:
        return _start_interpreter(command, variables)
    return []


def _start_shell(command: Command, variables: dict[str, str]) -> None:
    options, operands = split_options(command.words[1:], "-o -O --rcfile", stop=True)
    if "-n" in options:  # only checks the syntax
        return
    if "-c" in options and operands:
        command.code = operands[0]
    elif "-s" in options:
        command.code = _input(command, variables)
    else:
        _set_program(command, operands, variables)


def _start_interpreter(command: Command, variables: dict[str, str]) -> list[Command]:
    name = language(command)
    interpreter = _INTERPRETERS[name]
    args = command.words[1:]
    if name in ("pwsh", "powershell"):  # getopt would take `-NoProfile` for nine options
        known = interpreter.valued_options.split()
        args = [word for word in args if not word.text.startswith("-") or word.text in known]
    options, operands = split_options(args, interpreter.valued_options, stop=True)
    if name == "python" and "-m" in options:
        return [_python_module(command, options["-m"])]
    if "--cwd" in options:
        command.cwd = resolve(options["--cwd"].text, command.cwd)
    command.code = next((options[flag] for flag in interpreter.code_options.split() if flag in options), None)
    if command.code:
        return []
    if operands and operands[0].text != "-" and _first_operand_is_doubtful(command, options):
        command.script = next((word for word in operands[:8] if word.text.endswith(SCRIPT_SUFFIXES)), None)
    else:
        _set_program(command, operands, variables)
    return []


def _python_module(command: Command, module: Word) -> Command:
    words = command.words[command.words.index(module) :] if module in command.words else []
    inner = _inner(command, words)
    inner.uses_initial_path = False
    return inner


def _first_operand_is_doubtful(command: Command, options: dict[str, Word]) -> bool:
    """It may as well be a subcommand, or the value of an option that we do not know."""
    if command.program in ("bun", "deno"):
        return True
    return any(name.startswith("--") and not value.text for name, value in options.items())


def _set_program(command: Command, operands: list[Word], variables: dict[str, str]) -> None:
    """An interpreter runs the file that it is given, or else its input."""
    if operands and operands[0].text not in ("-", "/dev/stdin"):
        command.script = operands[0]
    else:
        command.code = _input(command, variables)
