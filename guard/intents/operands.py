"""Which of a program's arguments are files, and what it does to them."""

from __future__ import annotations

import os

from ...common.files import names_in
from ...shell import Command, Word, resolve
from ...shell.model import split_options
from ...shell.outputs import found_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    Use = tuple[str, Iterable[Word], bool]  # the access, the files, and whether all below them too

_READERS = (
    "cat tac nl less more head tail bat batcat view strings xxd od hexdump base64 base32 cut sort uniq paste join "
    "diff cmp comm rev fold fmt column pr expand iconv zcat gzip bzip2 xz zstd gpg age pbcopy xclip tr"
)
_EDITORS = "vi vim nvim nano emacs ed code"
# Their first operand is a pattern or a program, unless one of these options gives it.
_SEARCHERS: dict[str, str] = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg", "ag", "ack", "sed"), "-e -f --regexp --expression --file"),
    **dict.fromkeys(("awk", "jq", "yq"), "-f --from-file"),
}
_SEARCH_OPTIONS = "-A -B -C -m -g -t -T --glob --type --include --exclude --exclude-dir --max-count --context"
_CMDLET_VALUES = ("-value", "-inputobject", "-encoding", "-erroraction", "-exclude", "-itemtype")


def uses_of(command: Command) -> list[Use]:
    uses = _USES.get(command.program)
    return uses(command) if uses else []


def _all_operands(access: str, valued: str = "") -> Callable[[Command], list[Use]]:
    return lambda command: [(access, split_options(command.words[1:], valued)[1], False)]


def _is_recursive(options: Iterable[str]) -> bool:
    return any(name in ("-r", "-R") or (len(name) > 2 and "--recursive".startswith(name)) for name in options)


def _values(options: dict[str, Word], names: str) -> list[Word]:
    return [options[name] for name in names.split() if name in options]


def _remove(command: Command) -> list[Use]:
    options, operands = split_options(command.words[1:])
    recursive = _is_recursive(options) or command.program != "rm"
    return [("delete", [word], recursive or (word.glob and word.text.rpartition("/")[2] == "*")) for word in operands]


def _remove_empty(command: Command) -> list[Use]:
    """It leaves a folder alone that holds anything."""
    operands = split_options(command.words[1:])[1]
    return [("delete", [word for word in operands if not names_in(resolve(word.text, command.cwd))], False)]


def _find(command: Command) -> list[Use]:
    deletes, in_action = False, False
    for before, arg in zip(["", *command.args], command.args, strict=False):
        in_action = arg.startswith(("-exec", "-ok")) or (in_action and arg not in (";", "+"))
        deletes |= arg == "-delete" and not in_action and before not in ("-name", "-iname", "-path", "-inum", "-printf")
    only_empty_folders = "-empty" in command.args and "-type d" in " ".join(command.args)
    return [("delete", found_by(command), not only_empty_folders)] if deletes else []


def _search(command: Command) -> list[Use]:
    giving, words = _SEARCHERS[command.program], command.words[1:]
    valued = {"sed": "", "awk": "-F -v -i", "jq": "", "yq": ""}.get(command.program, _SEARCH_OPTIONS)
    for index in reversed([i for i, word in enumerate(words) if word.text in ("--arg", "--argjson")]):
        del words[index : index + 3]
    options, operands = split_options(words, f"{giving} {valued}")
    # Neither BSD sed's `-i ''`, nor a value of --color, nor yq's subcommand is the pattern.
    operands = [word for word in operands if word.text]
    if len(operands) > 2 and operands[0].text in ("never", "always", "auto", "e", "eval"):
        del operands[0]
    is_sed = command.program == "sed"
    in_place = valued is not _SEARCH_OPTIONS and ("-i" in options or "--in-place" in options)
    in_place |= is_sed and "-I" in options
    if is_sed and in_place and len(operands) > 2 and not _values(options, giving) and _is_suffix(operands[0].text):
        del operands[0]
    files = operands if _values(options, giving) else operands[1:]
    selected = [Word(word.text.rpartition("/")[2], glob=True) for word in _values(options, "-g --glob --include")]
    return [("write" if in_place else "read", [*files, *(w for w in selected if w.text[:1] != "!")], False)]


def _is_suffix(text: str) -> bool:
    """Whether it names a backup, as in BSD's `sed -i .bak`. No sed script starts like this."""
    return text.startswith((".", "_", "~")) or text in ("bak", "backup", "orig")


def _git(command: Command) -> list[Use]:
    options, words = split_options(command.words[1:], "-C -c")
    verb, *operands = words or [Word("")]
    if verb.text in ("rm", "mv") and not _values(options, "--cached -n --dry-run"):
        folder = options.get("-C", Word(""))
        files = [word.with_text(os.path.join(folder.text, word.text)) for word in operands]
        if verb.text == "mv":
            return _copy(Command([Word("mv"), Word("--"), *files], command.cwd))
        return [("delete", files, False)]
    if verb.text == "show":
        return [("read", [word.with_text(word.text.partition(":")[2]) for word in operands], False)]
    return [("copy-from", operands, False)] if verb.text == "add" else []


def _interpreter(command: Command) -> list[Use]:
    options, operands = split_options(command.words[1:], "-e -E -I -M")
    return [("write" if "-i" in options else "read", operands, False)] if command.code else []


def _copy(command: Command) -> list[Use]:
    name = command.program
    valued = {"scp": "-i -P -o -F -J", "rsync": "-e --exclude --include --filter -f", "install": "-t -m -o -g"}
    options, operands = split_options(command.words[1:], valued.get(name, "-t --target-directory -S"))
    folder = [] if name in ("scp", "rsync") else _values(options, "-t --target-directory")
    if name == "install" and "-d" in options:
        return [("write", operands, False)]
    sources, targets = (operands, folder) if folder or len(operands) < 2 else (operands[:-1], operands[-1:])
    sources, targets = ([w for w in words if ":" not in w.text.partition("/")[0]] for words in (sources, targets))
    recursive = name == "mv" or _is_recursive(options) or "-a" in options
    uses: list[Use] = [("copy-from", sources, recursive)]
    if name == "ln" and len(sources) == 1 and _values(options, "-n -h -T --no-dereference --no-target-directory"):
        # These replace a link to a folder, where a plain `ln` would put the new link inside it.
        uses += [("delete", [word], False) for word in targets if os.path.islink(resolve(word.text, command.cwd))]
    for target in targets:
        into = (
            folder or target.text.endswith("/") or len(sources) > 1 or os.path.isdir(resolve(target.text, command.cwd))
        )
        names = [os.path.basename(word.text.rstrip("/")) for word in sources] if into else []
        uses.append(("copy-to", [target.with_text(f"{target.text}/{name}") for name in names] or [target], recursive))
        if name == "rsync" and any(option.startswith("--del") for option in options) and "-n" not in options:
            uses.append(("delete", [target], True))
    return [*uses, ("move", sources, True)] if name == "mv" else uses


def _ditto(command: Command) -> list[Use]:
    """It merges a folder's content into the target, and puts a file inside it."""
    *sources, target = split_options(command.words[1:], "--arch --bom")[1] or [Word("")]
    uses: list[Use] = [("copy-from", sources, True)]
    for source in sources:
        if os.path.isfile(resolve(source.text, command.cwd)):
            uses += _copy(Command([Word("cp"), Word("--"), source, target], command.cwd))
        else:
            uses.append(("copy-to", [target], True))
    return uses


def _cmdlet_files(command: Command) -> list[Word]:
    """PowerShell's options are whole words in any case."""
    files: list[Word] = []
    for before, word in zip(command.words, command.words[1:], strict=False):
        if not word.text.startswith("-") and before.text.lower() not in _CMDLET_VALUES:
            files.append(word)
    return files


def _cmdlet(access: str) -> Callable[[Command], list[Use]]:
    def uses(command: Command) -> list[Use]:
        files = _cmdlet_files(command)
        if access == "write":
            files = files[:1]  # the next is what it writes
        recursive = access == "delete" and any(arg.lower().startswith("-r") for arg in command.args)
        return [(access, files, recursive)]

    return uses


def _copying_cmdlet(program: str) -> Callable[[Command], list[Use]]:
    """It does what that program does with the same files."""

    def uses(command: Command) -> list[Use]:
        files = _cmdlet_files(command)
        if command.args[:1] and command.args[0].lower() == "-destination":
            files.reverse()
        return _copy(Command([Word(program), Word("-r"), *files], command.cwd))

    return uses


def _tar(command: Command) -> list[Use]:
    words = command.words[1:]
    if words and not words[0].text.startswith("-"):  # `tar czf`
        letters = words[0].text
        if "f" in letters:  # it takes the next word, wherever it stands
            letters = letters.replace("f", "") + "f"
        words = [Word(f"-{letters}"), *words[1:]]
    options, operands = split_options(words, "-f --file -C --directory --exclude -T -X")
    folders, archive = _values(options, "-C --directory"), _values(options, "-f --file")
    if _values(options, "-x --extract"):
        return [("read", archive, False), ("write", folders or [Word(".")], False)]
    if not _values(options, "-c -r -u --create --append"):
        return [("read", archive, False)]
    members = [word.with_text(os.path.join(folders[0].text, word.text)) for word in operands] if folders else operands
    return [("copy-from", members, True), ("copy-to", archive, False)]


def _zip(command: Command) -> list[Use]:
    excluded = command.args.index("-x") + 1 if "-x" in command.args else len(command.words)
    operands = split_options(command.words[1:excluded], "-P")[1]
    if command.program != "zip":
        operands = operands[1:]  # 7z starts with a verb
    return [("copy-to", operands[:1], False), ("copy-from", operands[1:], True)]


def _dd(command: Command) -> list[Use]:
    accesses = {"if=": "read", "of=": "write"}
    words = [word for word in command.words[1:] if word.text[:3] in accesses]
    return [(accesses[w.text[:3]], [w.with_text(w.text[3:])], False) for w in words]


def _chmod(command: Command) -> list[Use]:
    options, operands = split_options(command.words[1:])
    mode_is_flag = command.program == "chmod" and any(name in options for name in ("-x", "-w", "-r"))
    files = operands if mode_is_flag else operands[1:]
    return [("chmod", files, "-R" in options or "--recursive" in options)]


def _curl(command: Command) -> list[Use]:
    uses: list[Use] = []
    for before, word in zip(command.words, command.words[1:], strict=False):
        flag, _, value = word.text.partition("=") if word.text.startswith("--") else (before.text, "", word.text)
        flag = flag if flag.startswith("--") or not flag.startswith("-") else "-" + flag[-1]
        if flag in ("-T", "--upload-file", "--post-file", "--body-file") and value:
            uses.append(("copy-from", [word.with_text(value)], False))
        elif value.startswith(("@", "-d@")) or "=@" in value:
            uses.append(("copy-from", [word.with_text(value.partition("@")[2].partition(";")[0])], False))
        elif (
            flag in ("--output", "--output-document", *(["-o"] if command.program == "curl" else ["-O", "-P"]))
            and value
        ):
            uses.append(("write", [word.with_text(value)], False))
        elif value.startswith("file://"):
            uses.append(("read", [word.with_text(value[7:])], False))
    return uses


def _by_option(**accesses: str) -> Callable[[Command], list[Use]]:
    def uses(command: Command) -> list[Use]:
        options = split_options(command.words[1:], " ".join(accesses.values()))[0]
        return [(access, _values(options, names), False) for access, names in accesses.items()]

    return uses


def _cloud_copy(command: Command) -> list[Use]:
    operands = split_options(command.words[1:])[1]
    texts = [word.text for word in operands[:3]]
    verb = next((index for index, text in enumerate(texts) if text in ("cp", "sync", "copy", "mv", "rsync")), None)
    return [] if verb is None else [("copy-from", [w for w in operands[verb + 1 : -1] if ":" not in w.text], True)]


_USES: dict[str, Callable[[Command], list[Use]]] = {
    **dict.fromkeys(_READERS.split(), _all_operands("read")),
    **dict.fromkeys(("head", "tail"), _all_operands("read", "-n -c")),
    **dict.fromkeys(("cut", "sort", "paste"), _all_operands("read", "-d -f -k -t")),
    **dict.fromkeys((*_EDITORS.split(), "tee", "sponge"), _all_operands("write")),
    **dict.fromkeys(("touch", "mkdir", "truncate"), _all_operands("write", "-m -d -t -r -s")),
    **dict.fromkeys(("unlink", "shred", "trash"), _all_operands("delete", "-n -s")),
    "rmdir": _remove_empty,
    **dict.fromkeys(("rm", "rimraf"), _remove),
    **dict.fromkeys(_SEARCHERS, _search),
    **dict.fromkeys(("perl", "ruby"), _interpreter),
    **dict.fromkeys(("cp", "mv", "ln", "install", "scp", "rsync"), _copy),
    **dict.fromkeys(("zip", "7z"), _zip),
    **dict.fromkeys(("chmod", "chown", "chgrp"), _chmod),
    **dict.fromkeys(("curl", "wget", "http", "xh"), _curl),
    **dict.fromkeys(("aws", "gsutil", "gcloud", "rclone", "docker", "kubectl"), _cloud_copy),
    **dict.fromkeys(("set-content", "add-content", "clear-content", "out-file"), _cmdlet("write")),
    "get-content": _cmdlet("read"),
    "copy-item": _copying_cmdlet("cp"),
    "move-item": _copying_cmdlet("mv"),
    "remove-item": _cmdlet("delete"),
    "ditto": _ditto,
    "find": _find,
    "git": _git,
    "tar": _tar,
    "dd": _dd,
    "unzip": _by_option(write="-d"),
    "openssl": _by_option(read="-in", write="-out"),
    "hookwright": _by_option(write="--out"),
}
