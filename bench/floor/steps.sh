# What a ticket takes with no gantry: the same git work and the same commands, in the same order, and nothing else.
# It keeps no record, reads no output and judges nothing. Arguments: a folder for work trees, then the agent's two words.
set -e
trees=$1 program=$2 agent=$3
base=$(git rev-parse HEAD) branch=ticket/floor
export GANTRY_REQUEST GANTRY_ANSWER GANTRY_STEP

# Gantry checks files out on every core, so the script does too.
tree() { git -c checkout.workers=0 worktree add -q "$@"; }

turn() { # work tree, step, round
  GANTRY_REQUEST=$trees/$1.request GANTRY_ANSWER=$trees/$1.answer GANTRY_STEP=$2
  printf '{"step":"%s","round":%s,"findings":[],"ticket":{"criteria":[]}}' "$2" "$3" >"$GANTRY_REQUEST"
  (cd "$trees/$1" && "$program" "$agent" </dev/null)
}

write() { # step, round
  turn work "$1" "$2"
  git -C "$trees/work" add -A
  git -C "$trees/work" diff --cached --name-only >/dev/null
  git -C "$trees/work" commit -q -m "$1"
}

judge() { # work tree, commands
  place=$trees/$1
  shift
  for line; do
    git -C "$place" status --porcelain --ignored >/dev/null
    (cd "$place" && /bin/sh -c "$line" >"$trees/log" 2>&1) || true
  done
}

read_only() { # work tree, step, round
  turn "$@"
  git -C "$trees/$1" diff --quiet
}

approve() { # round
  git diff "$base" $branch >/dev/null
  tree --detach "$trees/validate" $branch
  read_only validate validate "$1"
  # `git worktree add` is not safe to run side by side, but filling the work trees is.
  for focus in quality security tests; do tree --no-checkout --detach "$trees/$focus" $branch; done
  for focus in quality security tests; do
    (git -C "$trees/$focus" -c checkout.workers=0 reset -q --hard && read_only $focus review "$1") &
  done
  wait
  git merge-base --is-ancestor main $branch
}
