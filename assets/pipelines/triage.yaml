description: Reads a new issue and the code, and reports what it is, what it lacks and which profile fits.
delivers: report
baseline: false
ticketFields: []
triggers: [ci:issue-opened]
start: triage
steps:
  triage:
    kind: turn
    role: shaper
    prompt: triage
    next: { done: ready }
