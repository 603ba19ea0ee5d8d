"""Which of a command's words are files, and what its program does to them."""

from __future__ import annotations

import os

from ...common.files import names_in
from ...shell import Command, Word, resolve
from ...shell.model import split_options
from ...shell.outputs import found_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from .model import Access

    Options = dict[str, Word]
    UseFinder = Callable[[Command], list["Use"]]

_READERS = (
    "cat tac nl less more bat batcat view strings xxd od hexdump base64 base32 uniq join "
    "diff cmp comm rev fold fmt column pr expand iconv zcat gzip bzip2 xz zstd gpg age pbcopy xclip tr"
)
_EDITORS = "vi vim nvim nano emacs ed code"

# Their first operand is a pattern or a program, unless one of these options gives it.
_PATTERN_OPTIONS: dict[str, str] = {
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg", "ag", "ack", "sed"), "-e -f --regexp --expression --file"),
    **dict.fromkeys(("awk", "jq", "yq"), "-f --from-file"),
}
# Their other options that take a value: for those that can edit a file in place, and for the rest.
_FILTER_OPTIONS = {"sed": "", "awk": "-F -v -i", "jq": "", "yq": ""}
_SEARCH_OPTIONS = "-A -B -C -m -g -t -T --glob --type --include --exclude --exclude-dir --max-count --context"

_COPY_OPTIONS = {"scp": "-i -P -o -F -J", "rsync": "-e --exclude --include --filter -f", "install": "-t -m -o -g"}
_CMDLET_VALUES = ("-value", "-inputobject", "-encoding", "-erroraction", "-exclude", "-itemtype")


class Use:
    """One thing that a command does to some files."""

    def __init__(self, access: Access, files: Iterable[Word], *, recursive: bool = False) -> None:
        self.access: Access = access
        self.files = files
        self.recursive = recursive  # it does the same to all below them


def uses_of(command: Command) -> list[Use]:
    uses = [Use("read" if operator.startswith("<") else "write", [word]) for operator, word in command.redirects]
    if command.script:
        uses.append(Use("read", [command.script]))
    if command.program in _PROGRAMS and not command.function and command.args[:1] != ["--help"]:
        uses += _PROGRAMS[command.program](command)
    return uses


def _operands(command: Command, valued: str = "") -> list[Word]:
    return split_options(command.words[1:], valued)[1]


def _values(options: Options, names: str) -> list[Word]:
    return [options[name] for name in names.split() if name in options]


def _has(options: Options, names: str) -> bool:
    return any(name in options for name in names.split())


def _is_recursive(options: Options) -> bool:
    return any(name in ("-r", "-R") or (len(name) > 2 and "--recursive".startswith(name)) for name in options)


def _with_previous(command: Command) -> Iterator[tuple[Word, Word]]:
    """Each argument, after the word before it."""
    return zip(command.words, command.words[1:], strict=False)


def _within(folder: Word, files: list[Word]) -> list[Word]:
    return [file.with_text(os.path.join(folder.text, file.text)) for file in files]


def _all_operands(access: Access, valued: str = "") -> UseFinder:
    return lambda command: [Use(access, _operands(command, valued))]


def _by_option(accesses: dict[str, Access]) -> UseFinder:
    def uses(command: Command) -> list[Use]:
        options, _ = split_options(command.words[1:], " ".join(accesses))
        return [Use(access, _values(options, name)) for name, access in accesses.items()]

    return uses


def _remove(command: Command) -> list[Use]:
    options, operands = split_options(command.words[1:])
    recursive = _is_recursive(options) or command.program != "rm"
    uses: list[Use] = []
    for word in operands:
        empties_folder = word.glob and os.path.basename(word.text) == "*"
        uses.append(Use("delete", [word], recursive=recursive or empties_folder))
    return uses


def _remove_empty(command: Command) -> list[Use]:
    """It leaves a folder alone that holds anything."""
    return [Use("delete", [word for word in _operands(command) if not names_in(resolve(word.text, command.cwd))])]


def _find(command: Command) -> list[Use]:
    if not _find_deletes(command):
        return []
    only_empty_folders = "-empty" in command.args and "-type d" in " ".join(command.args)
    return [Use("delete", found_by(command), recursive=not only_empty_folders)]


def _find_deletes(command: Command) -> bool:
    """Whether `-delete` is find's own, and neither a test's value nor part of a command that find runs."""
    in_command = False
    for previous, word in _with_previous(command):
        is_value = previous.text in ("-name", "-iname", "-path", "-inum", "-printf")
        if word.text.startswith(("-exec", "-ok")):
            in_command = True
        elif word.text in (";", "+"):
            in_command = False
        elif word.text == "-delete" and not in_command and not is_value:
            return True
    return False


def _search(command: Command) -> list[Use]:
    program = command.program
    valued = f"{_PATTERN_OPTIONS[program]} {_FILTER_OPTIONS.get(program, _SEARCH_OPTIONS)}"
    options, operands = split_options(_without_jq_variables(command.words[1:]), valued)
    in_place_options = "-i -I --in-place" if program == "sed" else "-i --in-place"
    in_place = program in _FILTER_OPTIONS and _has(options, in_place_options)

    # Neither BSD sed's `-i ''`, nor a value of --color, nor yq's subcommand is the pattern.
    files = [word for word in operands if word.text]
    if len(files) > 2 and files[0].text in ("never", "always", "auto", "e", "eval"):
        del files[0]
    if not _has(options, _PATTERN_OPTIONS[program]):
        if program == "sed" and in_place and len(files) > 2 and _is_backup_suffix(files[0].text):
            del files[0]
        files = files[1:]

    for glob in _values(options, "-g --glob --include"):
        name = os.path.basename(glob.text)
        if not name.startswith("!"):
            files.append(Word(name, glob=True))
    return [Use("write" if in_place else "read", files)]


def _without_jq_variables(words: list[Word]) -> list[Word]:
    """`--arg NAME VALUE` takes two words, which no other option does."""
    starts = [index for index, word in enumerate(words) if word.text in ("--arg", "--argjson")]
    kept = list(words)
    for start in reversed(starts):
        del kept[start : start + 3]
    return kept


def _is_backup_suffix(text: str) -> bool:
    """As in BSD's `sed -i .bak`. No sed script starts like this."""
    return text.startswith((".", "_", "~")) or text in ("bak", "backup", "orig")


def _interpreter(command: Command) -> list[Use]:
    if not command.code:
        return []
    options, operands = split_options(command.words[1:], "-e -E -I -M")
    return [Use("write" if "-i" in options else "read", operands)]


def _git(command: Command) -> list[Use]:
    options, words = split_options(command.words[1:], "-C -c")
    if not words:
        return []
    verb, *operands = words
    if verb.text in ("rm", "mv") and not _has(options, "--cached -n --dry-run"):
        files = _within(options["-C"], operands) if "-C" in options else operands
        if verb.text == "mv":
            return _like("mv --", files, command.cwd)
        return [Use("delete", files)]
    if verb.text == "show":
        return [Use("read", [word.with_text(word.text.partition(":")[2]) for word in operands])]
    if verb.text == "add":
        return [Use("copy-from", operands)]
    return []


def _copy(command: Command) -> list[Use]:
    program = command.program
    options, operands = split_options(command.words[1:], _COPY_OPTIONS.get(program, "-t --target-directory -S"))
    if program == "install" and "-d" in options:
        return [Use("write", operands)]

    target_folders = [] if program in ("scp", "rsync") else _values(options, "-t --target-directory")
    if target_folders or len(operands) < 2:
        sources = _local(operands)
        targets = _local(target_folders)
    else:
        sources = _local(operands[:-1])
        targets = _local(operands[-1:])

    recursive = program == "mv" or _is_recursive(options) or "-a" in options
    uses = [Use("copy-from", sources, recursive=recursive)]
    if program == "ln" and len(sources) == 1 and _has(options, "-n -h -T --no-dereference --no-target-directory"):
        # These replace a link to a folder, where a plain `ln` would put the new link inside it.
        uses.append(Use("delete", [word for word in targets if os.path.islink(_on_disk(word, command.cwd))]))
    mirrors = program == "rsync" and any(option.startswith("--del") for option in options) and "-n" not in options
    for target in targets:
        is_folder = bool(target_folders) or len(sources) > 1 or _is_folder(target, command.cwd)
        copies = _copies_in(target, sources) if is_folder and sources else [target]
        uses.append(Use("copy-to", copies, recursive=recursive))
        if mirrors:
            uses.append(Use("delete", [target], recursive=True))
    if program == "mv":
        uses.append(Use("move", sources, recursive=True))
    return uses


def _local(files: list[Word]) -> list[Word]:
    """Without those of the form `host:path`."""
    return [file for file in files if ":" not in file.text.partition("/")[0]]


def _on_disk(word: Word, cwd: str) -> str:
    """Empty for a path that is not known. That is relative, and would be looked for in this process's folder."""
    path = resolve(word.text, cwd)
    return path if os.path.isabs(path) else ""


def _is_folder(word: Word, cwd: str) -> bool:
    return word.text.endswith("/") or os.path.isdir(_on_disk(word, cwd))


def _copies_in(folder: Word, sources: list[Word]) -> list[Word]:
    names = [os.path.basename(source.text.rstrip("/")) for source in sources]
    return [folder.with_text(f"{folder.text}/{name}") for name in names]


def _like(copier: str, files: list[Word], cwd: str) -> list[Use]:
    """What a command such as `cp -r` would do with these files."""
    return _copy(Command([*map(Word, copier.split()), *files], cwd))


def _ditto(command: Command) -> list[Use]:
    """It merges a folder's content into the target, and puts a file inside it."""
    operands = _operands(command, "--arch --bom")
    if not operands:
        return []
    *sources, target = operands
    uses = [Use("copy-from", sources, recursive=True)]
    for source in sources:
        if os.path.isfile(_on_disk(source, command.cwd)):
            uses += _like("cp --", [source, target], command.cwd)
        else:
            uses.append(Use("copy-to", [target], recursive=True))
    return uses


def _cloud_copy(command: Command) -> list[Use]:
    operands = _operands(command)
    for index, word in enumerate(operands[:3]):
        if word.text in ("cp", "sync", "copy", "mv", "rsync"):
            sources = operands[index + 1 : -1]
            return [Use("copy-from", [source for source in sources if ":" not in source.text], recursive=True)]
    return []


def _cmdlet_files(command: Command) -> list[Word]:
    """PowerShell's options are whole words in any case."""
    files: list[Word] = []
    for previous, word in _with_previous(command):
        if not word.text.startswith("-") and previous.text.lower() not in _CMDLET_VALUES:
            files.append(word)
    return files


def _cmdlet(access: Access) -> UseFinder:
    def uses(command: Command) -> list[Use]:
        files = _cmdlet_files(command)
        if access == "write":
            files = files[:1]  # the next is what it writes
        recursive = access == "delete" and any(arg.lower().startswith("-r") for arg in command.args)
        return [Use(access, files, recursive=recursive)]

    return uses


def _copying_cmdlet(copier: str) -> UseFinder:
    def uses(command: Command) -> list[Use]:
        files = _cmdlet_files(command)
        if command.args and command.args[0].lower() == "-destination":
            files.reverse()
        return _like(copier, files, command.cwd)

    return uses


def _tar(command: Command) -> list[Use]:
    words = command.words[1:]
    if words and not words[0].text.startswith("-"):  # `tar czf`
        letters = words[0].text
        if "f" in letters:  # it takes the next word, wherever it stands
            letters = letters.replace("f", "") + "f"
        words = [Word(f"-{letters}"), *words[1:]]
    options, operands = split_options(words, "-f --file -C --directory --exclude -T -X")
    folders = _values(options, "-C --directory")
    archive = _values(options, "-f --file")
    if _has(options, "-x --extract"):
        return [Use("read", archive), Use("write", folders or [Word(".")])]
    if not _has(options, "-c -r -u --create --append"):
        return [Use("read", archive)]
    members = _within(folders[0], operands) if folders else operands
    return [Use("copy-from", members, recursive=True), Use("copy-to", archive)]


def _zip(command: Command) -> list[Use]:
    words = command.words[1:]
    if "-x" in command.args:  # all that follows is excluded
        words = words[: command.args.index("-x")]
    _, operands = split_options(words, "-P")
    if command.program != "zip":
        operands = operands[1:]  # 7z starts with a verb
    return [Use("copy-to", operands[:1]), Use("copy-from", operands[1:], recursive=True)]


def _dd(command: Command) -> list[Use]:
    uses: list[Use] = []
    for word in command.words[1:]:
        name, equals, path = word.text.partition("=")
        if equals and name in ("if", "of"):
            uses.append(Use("read" if name == "if" else "write", [word.with_text(path)]))
    return uses


def _chmod(command: Command) -> list[Use]:
    options, operands = split_options(command.words[1:])
    mode_is_option = command.program == "chmod" and _has(options, "-x -w -r")
    files = operands if mode_is_option else operands[1:]
    return [Use("chmod", files, recursive=_has(options, "-R --recursive"))]


def _curl(command: Command) -> list[Use]:
    short_outputs = ("-o",) if command.program == "curl" else ("-O", "-P")
    uses: list[Use] = []
    for previous, word in _with_previous(command):
        option, value = _option_and_value(previous.text, word.text)
        if not value:
            continue
        if option in ("-T", "--upload-file", "--post-file", "--body-file"):
            uses.append(Use("copy-from", [word.with_text(value)]))
        elif value.startswith(("@", "-d@")) or "=@" in value:
            path = value.partition("@")[2].partition(";")[0]
            uses.append(Use("copy-from", [word.with_text(path)]))
        elif option in ("--output", "--output-document", *short_outputs):
            uses.append(Use("write", [word.with_text(value)]))
        elif value.startswith("file://"):
            uses.append(Use("read", [word.with_text(value.removeprefix("file://"))]))
    return uses


def _option_and_value(previous: str, text: str) -> tuple[str, str]:
    """Of `--output=FILE`, `--output FILE` or `-sSo FILE`."""
    if text.startswith("--"):
        option, _, value = text.partition("=")
        return option, value
    if previous.startswith("-") and not previous.startswith("--"):
        return f"-{previous[-1]}", text
    return previous, text


_PROGRAMS: dict[str, UseFinder] = {
    **dict.fromkeys(_READERS.split(), _all_operands("read")),
    **dict.fromkeys(("head", "tail"), _all_operands("read", "-n -c")),
    **dict.fromkeys(("cut", "sort", "paste"), _all_operands("read", "-d -f -k -t")),
    **dict.fromkeys((*_EDITORS.split(), "tee", "sponge"), _all_operands("write")),
    **dict.fromkeys(("touch", "mkdir", "truncate"), _all_operands("write", "-m -d -t -r -s")),
    **dict.fromkeys(("unlink", "shred", "trash"), _all_operands("delete", "-n -s")),
    "rmdir": _remove_empty,
    **dict.fromkeys(("rm", "rimraf"), _remove),
    **dict.fromkeys(_PATTERN_OPTIONS, _search),
    **dict.fromkeys(("perl", "ruby"), _interpreter),
    **dict.fromkeys(("cp", "mv", "ln", "install", "scp", "rsync"), _copy),
    **dict.fromkeys(("zip", "7z"), _zip),
    **dict.fromkeys(("chmod", "chown", "chgrp"), _chmod),
    **dict.fromkeys(("curl", "wget", "http", "xh"), _curl),
    **dict.fromkeys(("aws", "gsutil", "gcloud", "rclone", "docker", "kubectl"), _cloud_copy),
    **dict.fromkeys(("set-content", "add-content", "clear-content", "out-file"), _cmdlet("write")),
    "get-content": _cmdlet("read"),
    "copy-item": _copying_cmdlet("cp -r"),
    "move-item": _copying_cmdlet("mv -r"),
    "remove-item": _cmdlet("delete"),
    "ditto": _ditto,
    "find": _find,
    "git": _git,
    "tar": _tar,
    "dd": _dd,
    "unzip": _by_option({"-d": "write"}),
    "openssl": _by_option({"-in": "read", "-out": "write"}),
    "hookwright": _by_option({"--out": "write"}),
}
