description: Builds a plan that exists. It is what gantry execute uses.
delivers: feature
start: check-plan
steps:
  check-plan: { kind: program, program: check-document, document: plan, next: { passed: propose, failed: blocked } }
  propose: { kind: program, program: propose, document: plan, next: { published: approve-plan } }
  approve-plan:
    kind: gate
    document: plan
    recheck: check-plan
    question: The plan has changed since you started it. Build it as it is now (go), or stop here (hand-off)?
    next: { go: execute, hand-off: ready, rejected: blocked }
  execute: { kind: program, program: execute, next: { executed: ready } }
