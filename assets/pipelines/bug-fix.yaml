description: The tester first reproduces the bug in a test, which has to fail before the fix and pass after it.
extends: single-ticket
size: 200
ticketFields: [Steps to reproduce, Acceptance criteria]
steps:
  write-tests:
    guide: reproduce
  implement:
    guide: fix-cause
