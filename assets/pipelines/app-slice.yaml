description: A feature in slices, each of which lets one persona finish one job.
extends: build
checks: [K18]
steps:
  ideate: { guide: personas, writes: [.gantry/personas.md] }
  write-plan: { guide: personas, writes: [.gantry/personas.md] }
  harden-plan: { guide: personas }
