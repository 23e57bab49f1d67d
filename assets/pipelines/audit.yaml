description: Reads the repository, and reports the risks that no check covers.
delivers: report
baseline: false
ticketFields: []
triggers: [schedule:weekly]
start: audit
steps:
  audit:
    kind: turn
    role: reviewer
    prompt: audit
    next: { done: ready }
