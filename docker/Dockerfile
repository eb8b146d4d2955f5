FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/burstline \
    && /opt/burstline/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
COPY --from=build /opt/burstline /opt/burstline
RUN useradd --create-home --uid 1000 burstline
USER 1000
WORKDIR /home/burstline
# The package's own folder is not writable, so compiled code is kept in the home folder.
ENV PATH=/opt/burstline/bin:$PATH NUMBA_CACHE_DIR=/home/burstline/.cache/numba
HEALTHCHECK --interval=1m --timeout=30s --start-period=5m \
    CMD ["burstline", "health", "/etc/burstline/watch.toml"]
ENTRYPOINT ["burstline"]
CMD ["watch", "/etc/burstline/watch.toml"]
