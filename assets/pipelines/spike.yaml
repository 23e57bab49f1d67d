description: Answers a question with throwaway code on a spike/ branch, and a report. It opens no PR.
delivers: report
baseline: false
checks: [K16]
ticketFields: []
start: investigate
steps:
  investigate:
    kind: turn
    role: developer
    prompt: investigate
    writes: [code, tests]
    next: { done: ready }
