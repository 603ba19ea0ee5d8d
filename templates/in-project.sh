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
    # A linked worktree shares the install of its main checkout.
    if [ -f "$folder/.git" ] && IFS= read -r link <"$folder/.git"; then
        case $link in
        "gitdir: /"*/.git/worktrees/*) link=${link#gitdir: } && folder=${link%%/.git/worktrees/*} ;;
        "gitdir: "*/.git/worktrees/*) link=${link#gitdir: } && folder=$(cd -P -- "$folder/${link%%/.git/worktrees/*}" && pwd) ;;
        esac
    fi
    stub=${0%/*}/projects$folder/.$pack/run
    [ -x "$stub" ] && exec "$stub" "$@"
    [ -e "$folder/.git" ] && break
    folder=${folder%/*}
done
exit 0
