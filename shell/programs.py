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

# Programs that run the rest of their arguments: (options with a value, operands before the command).
_WRAPPERS = {
    "arch": ("-arch", 0),
    "builtin": ("", 0),
    "busybox": ("", 0),
    "caffeinate": ("-t -w", 0),
    "chronic": ("", 0),
    "command": ("", 0),
    "coproc": ("", 0),
    "doas": ("-u -C", 0),
    "env": ("-u --unset -C --chdir -S", 0),
    "exec": ("-a", 0),
    "flock": ("-w -E --timeout", 1),
    "ionice": ("-c -n", 0),
    "nice": ("-n --adjustment", 0),
    "nocorrect": ("", 0),
    "noglob": ("", 0),
    "nohup": ("", 0),
    "setsid": ("", 0),
    "stdbuf": ("-i -o -e", 0),
    "strace": ("-e -o -p -s", 0),
    "sudo": ("-u -g -h -p -C -D -r -t -U --user --group --chdir", 0),
    "taskset": ("", 1),
    "time": ("-f -o", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "xargs": ("-I -J -R -S -n -P -L -s -d -E -a --max-args --max-procs --delimiter --arg-file", 0),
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
_CONTAINER_TOOLS = ("docker", "podman", "nerdctl", "docker-compose", "kubectl", "oc")
_CONTAINER_OPTIONS = "-e --env -u --user -w --workdir -n --namespace -c --container --context -f --file -p -H"
_SSH_OPTIONS = "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"

# Interpreters: (options that give the program itself, other options with a value).
_INTERPRETERS = {
    "python": ("-c -m", "-W -X"),
    "node": ("-e --eval -p --print", "-r --require --import --loader --env-file"),
    "bun": ("-e --eval", "--cwd --preload"),
    "deno": ("", "--config"),
    "tsx": ("-e", ""),
    "ruby": ("-e", "-r -I"),
    "perl": ("-e -E", "-I -M"),
    "php": ("-r", "-d"),
    "lua": ("-e", "-l"),
    "pwsh": ("-c -Command -command", "-ExecutionPolicy"),
    "powershell": ("-c -Command -command", "-ExecutionPolicy"),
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
    name, args = command.program, command.words[1:]
    if name == "find":
        return [_inner(command, words) for words in _find_actions(command)]
    if name in _WRAPPERS:
        return _unwrap(command, variables)
    for length in (1, 2):
        phrase = " ".join([name, *(word.text for word in args[: length - 1])])
        if phrase in _RUNNERS:
            return _run_in_environment(command, args[length - 1 :], _RUNNERS[phrase])
    if name in _CONTAINER_TOOLS:
        return _run_in_container(command)
    if name == "ssh":
        command.remote = True
        command.code = _joined(split_options(args, _SSH_OPTIONS, stop=True)[1][1:]) or _input(command, variables)
    elif name == "git" and command.args[:2] == ["submodule", "foreach"]:
        command.code = _joined(split_options(args[2:], stop=True)[1])
    elif name == "watch" and len(words := split_options(args, "-n --interval", stop=True)[1]) > 1:
        return [_inner(command, words)]
    elif name in ("eval", "watch"):
        command.code = _joined(split_options(args, "-n --interval", stop=True)[1])
    elif name == "trap":
        command.code = _joined(args[:1])
    elif name in ("su", "script"):
        command.code = split_options(args, "-c --command")[0].get("-c") or _input(command, variables)
    elif name == "parallel":
        template = split_options(args, "-j --jobs -n -N", stop=True)[1]
        end = next((i for i, word in enumerate(template) if word.text.startswith(":::")), len(template))
        items = template[end + 1 :] or [Word(UNKNOWN)]
        return [_inner(command, _filled(template[:end], "{}", items))]
    elif language(command):
        return _find_program(command, variables)
    return []


def _inner(command: Command, words: list[Word], cwd: str = "") -> Command:
    inner = Command(words, cwd or command.cwd, command)
    inner.stdin, inner.piped_from = command.stdin, command.piped_from
    return inner


def _joined(words: list[Word]) -> Word | None:
    sources = [source for word in words for source in word.sources]
    return Word(" ".join(word.text for word in words), sources=sources) if words else None


def _unwrap(command: Command, variables: dict[str, str]) -> list[Command]:
    valued, skipped = _WRAPPERS[command.program]
    options, words = split_options(command.words[1:], valued, stop=True)
    words = words[skipped:]
    if command.program == "command" and ("-v" in options or "-V" in options):
        return []
    if command.program == "env" and "-S" in options:
        command.code = _joined([options["-S"], *words])
        return []
    uses_initial_path = command.program not in ("sudo", "doas")
    if not uses_initial_path and not words:  # `sudo -i` is a shell
        command.code = _input(command, variables)
    while words and (words[0].text == "-" or (words[0].text.partition("=")[0].isidentifier() and "=" in words[0].text)):
        uses_initial_path &= not words.pop(0).text.startswith("PATH=")
    if command.program == "xargs" and words:
        fed = output_of(command.piped_from[-1], variables) if command.piped_from else UNKNOWN
        placeholder = options.get("-I") or options.get("-J") or Word("")
        words = _filled(words, placeholder.text, [*map(Word, split_fields(fed))])
    folder = options.get("--chdir") or options.get("-C" if command.program == "env" else "-D")
    inner = _inner(command, words, resolve(folder.text, command.cwd) if folder else "")
    inner.uses_initial_path = uses_initial_path
    return [inner]


def _filled(template: list[Word], placeholder: str, items: list[Word]) -> list[Word]:
    """The template with the items in the placeholder's place, or else at its end."""
    if not placeholder or not any(placeholder in word.text for word in template):
        return template + items
    filled: list[Word] = []
    for word in template:
        found = placeholder in word.text
        filled += (
            [word.with_text(word.text.replace(placeholder, item.text)) for item in items[:16]] if found else [word]
        )
    return filled


def _run_in_environment(command: Command, args: list[Word], valued: str) -> list[Command]:
    options, words = split_options(args, valued, stop=True)
    if words and ("--script" in options or words[0].text.endswith(".py")) and "--directory" not in options:
        command.script = words[0]
        return []
    folder = options.get("--directory")
    inner = _inner(command, words, resolve(folder.text, command.cwd) if folder else "")
    inner.uses_initial_path = False
    return [inner]


def _run_in_container(command: Command) -> list[Command]:
    def shift(words: list[Word]) -> tuple[str, list[Word]]:
        first, *rest = split_options(words, _CONTAINER_OPTIONS, stop=True)[1] or [Word("")]
        return first.text, rest

    verb, words = shift(command.words[1:])
    in_compose = "compose" in (verb, command.program[-7:])
    verb, words = shift(words) if verb == "compose" else (verb, words)
    if verb != "exec" and not (verb == "run" and in_compose):
        return []
    command.remote = True
    return [_inner(command, split_options(shift(words)[1], _CONTAINER_OPTIONS, stop=True)[1], UNKNOWN)]


def _input(command: Command, variables: dict[str, str]) -> Word | None:
    if command.stdin or not command.piped_from:
        return command.stdin
    return Word(output_of(command.piped_from[-1], variables), sources=command.piped_from)


def _find_program(command: Command, variables: dict[str, str]) -> list[Command]:
    args = command.words[1:]
    if command.program in SHELLS:
        options, operands = split_options(args, "-o -O --rcfile", stop=True)
        if "-n" in options:  # only checks the syntax
            return []
        command.code = operands[0] if "-c" in options and operands else None
        operands = [] if "-s" in options or "-c" in options else operands
    elif command.name in ("source", "."):
        operands = args
    else:
        inline, valued = _INTERPRETERS[language(command)]
        if language(command) in ("pwsh", "powershell"):
            args = [word for word in args if word.text[:1] != "-" or word.text in f"{inline} {valued}".split()]
        options, operands = split_options(args, f"{inline} {valued}", stop=True)
        if "-m" in options and language(command) == "python":
            module = _inner(command, args[args.index(options["-m"]) :] if options["-m"] in args else [])
            module.uses_initial_path = False
            return [module]
        command.code = next((options[flag] for flag in inline.split() if flag in options), None)
        # The first operand may as well be a subcommand, or the value of an option that we do not know.
        unsure = any(option.startswith("--") and not options[option].text for option in options)
        if "--cwd" in options:
            command.cwd = resolve(options["--cwd"].text, command.cwd)
        if operands and operands[0].text != "-" and not command.code and (unsure or command.program in ("bun", "deno")):
            operands = [word for word in operands[:8] if word.text.endswith(SCRIPT_SUFFIXES)]
            if not operands:
                return []
    if not command.code and operands and operands[0].text not in ("-", "/dev/stdin"):
        command.script = operands[0]
    else:
        command.code = command.code or _input(command, variables)
    return []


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
    found = found_by(command) if actions else []
    filled = [_filled(action, "{}", found) if any("{}" in w.text for w in action) else action for action in actions]
    return [[Word(word.text, word.raw, "*" in word.text) for word in action] for action in filled]
