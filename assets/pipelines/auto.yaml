description: Sizes itself. A tester, a developer and a validator who also reviews; a reviewer for a risk; one turn for a proven one-liner.
extends: single-ticket
sentence: { step: implement, prompt: implement-and-prove }
steps:
  agree:
    when: [attended]
  validate:
    alsoReviews: review
    when:
      - tester
      - several-lines
      - edited-tests
      - uncaught-faults
      - unchecked
      - migration
      - dependency
      - security
      - weakened-tests
      - weak-proof
      - specialist
  review:
    together: true
    when: [large, migration, dependency, security, weakened-tests, weak-proof, specialist]
