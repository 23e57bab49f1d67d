description: From an idea to a design, a spec and a plan, each approved by a person, and then to proven pull requests.
delivers: feature
start: ideate
steps:
  ideate: { kind: turn, role: planner, document: design, drafts: true, prompt: ideate, next: { done: check-design } }
  check-design:
    {
      kind: program,
      program: check-document,
      document: design,
      next: { passed: approve-design },
      back: { failed: ideate },
    }
  approve-design:
    kind: gate
    document: design
    recheck: check-design
    question: Is this the design to write a spec for?
    next: { approved: write-spec, rejected: ideate }
  write-spec:
    { kind: turn, role: planner, document: spec, drafts: true, prompt: write-spec, next: { done: check-draft } }
  check-draft:
    kind: program
    program: check-document
    document: spec
    marks: draft
    next: { passed: harden-spec }
    back: { failed: write-spec }
  harden-spec: { kind: turn, role: planner, document: spec, prompt: harden, next: { done: check-spec } }
  check-spec:
    kind: program
    program: check-document
    document: spec
    marks: hardened
    next: { passed: approve-spec }
    back: { failed: harden-spec }
  approve-spec:
    kind: gate
    document: spec
    recheck: check-spec
    question: Is this the spec to plan from?
    next: { approved: mark-spec, rejected: harden-spec }
  mark-spec:
    {
      kind: program,
      program: check-document,
      document: spec,
      marks: approved,
      next: { passed: write-plan, failed: blocked },
    }
  write-plan:
    { kind: turn, role: planner, document: plan, drafts: true, prompt: write-plan, next: { done: verify-split } }
  verify-split:
    kind: program
    program: check-document
    document: plan
    next: { passed: harden-plan }
    back: { failed: write-plan }
  harden-plan: { kind: turn, role: planner, document: plan, prompt: harden, next: { done: check-plan } }
  check-plan:
    { kind: program, program: check-document, document: plan, next: { passed: propose }, back: { failed: write-plan } }
  propose: { kind: program, program: propose, document: plan, next: { published: approve-plan } }
  approve-plan:
    kind: gate
    document: plan
    recheck: check-plan
    question: Build this plan now (go), or stop here and leave it for gantry execute (hand-off)?
    next: { go: execute, hand-off: ready, rejected: write-plan }
  execute: { kind: program, program: execute, next: { executed: ready } }
