#!/bin/sh
# The hookwright dispatcher (format 1): in-project FOLDER SCOPE/PACK AGENT EVENT
# Entries in a project's files cannot name a path of this machine, so they call this.
# It finds the project that holds FOLDER, and runs the stub that was installed for it, if any.

here=$PWD pack=$2
cd -P -- "${1:-.}" 2>/dev/null || exit 0
folder=$PWD
cd -- "$here" 2>/dev/null || exit 0
shift 2

while [ -n "$folder" ]; do
    stub=${0%/*}/projects$folder/.$pack/run
    [ -x "$stub" ] && exec "$stub" "$@"
    [ -e "$folder/.git" ] && break
    folder=${folder%/*}
done

# A linked worktree shares the install of its main checkout, or of its bare repository.
[ -f "$folder/.git" ] && IFS= read -r link <"$folder/.git" || exit 0
link=${link#gitdir: }
case $link in
/*) ;;
*) link=$folder/$link ;;
esac
case $link in
*/.git/worktrees/*) link=${link%%/.git/worktrees/*} ;;
*/worktrees/*) link=${link%/worktrees/*} ;;
*) exit 0 ;;
esac
cd -P -- "$link" 2>/dev/null || exit 0
stub=${0%/*}/projects$PWD/.$pack/run
cd -- "$here" && [ -x "$stub" ] && exec "$stub" "$@"
exit 0
