# A gantry worker. Build it from the top of the checkout:
#   docker build -f fleet/Dockerfile -t gantry-worker .
# Debian and not Alpine, since Temporal's worker needs glibc.
FROM node:22-bookworm AS package
WORKDIR /source
COPY . .
RUN npm ci && npm pack --pack-destination /tmp

FROM node:22-bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends bubblewrap ca-certificates git openssh-client procps \
    && rm -rf /var/lib/apt/lists/*

# Add your project's own tools in an image that starts from this one.
ARG AGENTS="@anthropic-ai/claude-code @openai/codex"
COPY --from=package /tmp/gantry-*.tgz /tmp/
RUN npm install -g /tmp/gantry-*.tgz @temporalio/worker@1.28 $AGENTS \
    && npm cache clean --force \
    && rm /tmp/gantry-*.tgz \
    && install -d -o node -g node /var/lib/gantry

USER node
WORKDIR /home/node
ENV GANTRY_HOME=/var/lib/gantry
VOLUME /var/lib/gantry
ENTRYPOINT ["gantry", "worker"]
