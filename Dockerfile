# Any Debian-like image with Python 3.11 or newer and its venv module will do.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
# Add `local` for the embedded model.
ARG EXTRAS=postgres
RUN python3 -m venv /opt/agentcoder
WORKDIR /src
COPY . .
RUN /opt/agentcoder/bin/pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM ${BASE}
# For repositories, and for the .gitignore of a zip.
RUN command -v git || (apt-get update && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/*)
RUN useradd --uid 10001 --home-dir /data --create-home --skel /dev/null --key HOME_MODE=0700 agentcoder
COPY --from=build /opt/agentcoder /opt/agentcoder
ENV PATH=/opt/agentcoder/bin:$PATH AGENTCODER_HOME=/data
USER 10001
WORKDIR /data
VOLUME /data
# The first start builds the sandbox's image, which takes a while.
HEALTHCHECK --interval=15s --timeout=10s --start-period=5m CMD ["python", "-c", "import http.client, os, sys; \
c = http.client.HTTPConnection('127.0.0.1', int((os.getenv('AGENTCODER_HEALTH_LISTEN') or '9464').split(':')[-1])); \
c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["agentcoder"]
CMD ["serve"]
