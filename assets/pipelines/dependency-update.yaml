description: The developer updates a dependency and mends what that breaks. Every proof may hold both before and after.
extends: quick
requireProven: false
triggers: [ci:dependency-pr]
steps:
  implement:
    guide: update-dependency
