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

# All worktrees share one install: that of the main checkout, or of git's own folder if that lies elsewhere.
if [ -f "$folder/.git" ] && IFS= read -r link <"$folder/.git"; then
    link=${link#gitdir: }
    case $link in
    /*) ;;
    *) link=$folder/$link ;;
    esac
    case $link in
    */.git/worktrees/*) link=${link%%/.git/worktrees/*} ;;
    *) link=${link%/worktrees/*} ;;
    esac
    cd -P -- "$link" 2>/dev/null || exit 0
    folder=$PWD
    cd -- "$here" || exit 0
    stub=${0%/*}/projects$folder/.$pack/run
    [ -x "$stub" ] && exec "$stub" "$@"
fi

# A repository that has moved is known by the inode and the time of a file that git writes only once.
born=$folder/.git/description
[ -f "$born" ] || born=$folder/description
[ -f "$born" ] || exit 0
stub=$(
    exec </dev/null 2>/dev/null
    PATH=$PATH:/usr/bin:/bin
    mark="# repository: $(ls -i "$born" | awk '{print $1; exit}') $(date -r "$born" +%s)"
    find "${0%/*}/projects" -path "*/.$pack/run" -exec grep -lxF "$mark" {} + | head -n 1
)
[ -x "$stub" ] && exec "$stub" "$@"
exit 0
