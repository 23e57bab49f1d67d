description: Proves and reviews a branch that somebody else wrote. No agent changes its code.
extends: single-ticket
steps:
  try-proofs: null
  implement: null
  deliver: null
  agree:
    question: The ticket has no acceptance criteria. Hold the change to these?
  write-tests:
    prompt: find-proofs
    next: { done: check }
  check:
    next: { passed: validate, failed: blocked }
    back: { tests-at-fault: write-tests }
  validate:
    alsoReviews: review
    next: { approved: review, changes_requested: blocked }
    back: { tests-at-fault: write-tests }
  review:
    together: true
    when: [large, migration, dependency, security, weakened-tests, weak-proof, specialist]
    next: { approved: publish, changes_requested: blocked }
    back: { tests-at-fault: write-tests }
  publish:
    next: { published: ready }
