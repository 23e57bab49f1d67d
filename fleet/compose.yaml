# docker compose -f fleet/compose.yaml up --build --scale worker=3
#
# Put the key and the known_hosts with which git reaches the exchange in fleet/ssh, readable by user 1000.
name: gantry

x-temporal: &temporal
  TEMPORAL_ADDRESS: ${TEMPORAL_ADDRESS:?set it to the host and port of your Temporal server}
  TEMPORAL_NAMESPACE:
  TEMPORAL_API_KEY:

x-worker: &worker
  build: { context: .., dockerfile: fleet/Dockerfile }
  # Jobs are detached, so something must reap them.
  init: true
  restart: unless-stopped
  # A worker that is told to stop first finishes its turns. This is the default of limits.stepTime.
  stop_grace_period: 60m
  # Each container also gets a volume of its own, from the image.
  volumes: ["./ssh:/home/node/.ssh:ro"]

services:
  worker:
    <<: *worker
    command: [--queue, "${GANTRY_QUEUE:-gantry}", --slots, "${GANTRY_SLOTS:-4}"]
    environment:
      <<: *temporal
      ANTHROPIC_API_KEY:
      CODEX_API_KEY:

  # For `runner.supervisor: worker`. Add `--profile supervisors`. It has the forge's token, and runs no agent.
  supervisor:
    <<: *worker
    profiles: [supervisors]
    command: [--queue, "${GANTRY_QUEUE:-gantry}", --slots, "0", --supervisors, "20"]
    environment:
      <<: *temporal
      GITHUB_TOKEN:
      GITLAB_TOKEN:
      GITEA_TOKEN:
      AZURE_DEVOPS_EXT_PAT:
