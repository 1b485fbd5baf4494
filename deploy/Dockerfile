# Two images: `serving` for every role but the worker, and `worker`, which adds torch. From the root:
#   docker build -f deploy/Dockerfile --target serving --build-context bundle=DIR -t NAME .

# --build-context replaces this stage. Left empty, it gives an image with no model of your own.
FROM scratch AS bundle

FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/dxlens/bin:$PATH \
    XDG_CACHE_HOME=/tmp/cache \
    NUMBA_CACHE_DIR=/tmp/cache/numba \
    MPLCONFIGDIR=/tmp/cache/matplotlib \
    DXLENS_STATE=/var/lib/dxlens
RUN useradd --uid 10001 --home-dir /tmp --no-create-home dxlens \
    && install -d -o dxlens -m 700 /var/lib/dxlens
COPY --chmod=755 deploy/entrypoint.sh /usr/local/bin/
EXPOSE 8080 50051
ENTRYPOINT ["entrypoint.sh"]
CMD ["serve"]

# Each build ends with a run, which leaves the compiled kernels and terminology in the cache.
FROM base AS build-serving
ENV PIP_NO_CACHE_DIR=1
WORKDIR /src
COPY . .
RUN python -m venv /opt/dxlens \
    && pip install --constraint constraints.txt '.[claims]' \
    && dxlens predict --json shared/dxlens/samples/*.txt > /dev/null \
    && chmod -R a+rX /tmp/cache

# PyPI's torch for Linux brings gigabytes of CUDA. The run also builds matplotlib's font cache.
FROM build-serving AS build-worker
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --constraint constraints.txt --no-deps --index-url "$TORCH_INDEX" torch \
    && pip install --constraint constraints.txt '.[explain]' \
    && dxlens explain --json shared/dxlens/samples/discharge_summary.txt > /dev/null \
    && chmod -R a+rX /tmp/cache

FROM base AS worker
COPY --from=build-worker /opt/dxlens /opt/dxlens
COPY --from=build-worker /tmp/cache /opt/cache
COPY --from=bundle --chown=10001 / /bundle
USER 10001

FROM base AS serving
COPY --from=build-serving /opt/dxlens /opt/dxlens
COPY --from=build-serving /tmp/cache /opt/cache
COPY --from=bundle --chown=10001 / /bundle
USER 10001
