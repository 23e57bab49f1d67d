#!/bin/sh
# One turn in a work tree, on a branch of its own. Arguments: a folder for work trees, then the agent's two words.
set -e
git worktree add -q -b spike/step "$1/work"
cd "$1/work" && "$2" "$3" </dev/null
