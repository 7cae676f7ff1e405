# One image for servers and workers. From the repository's root:
#   docker build -f deploy/Dockerfile -t moot .
FROM python:3.11-slim-bookworm

# git lets seats read a project's history. Debian drops old versions, so none is pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /data moot

RUN --mount=type=bind,target=/source,rw pip install --no-cache-dir "/source[team]"

# The embedding model is part of the image, so that a new container needs no download.
ENV HF_HOME=/opt/models
RUN --mount=type=bind,source=deploy/fetch_model.py,target=/fetch_model.py \
    python /fetch_model.py && chmod -R a+rX /opt/models

ENV MOOT_CONFIG=/etc/moot/config.yaml MOOT_HOME=/data HOST=0.0.0.0 PORT=8000
COPY deploy/config.yaml /etc/moot/config.yaml
USER 10001
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["moot"]
CMD ["serve", "--http"]
