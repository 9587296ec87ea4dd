# It needs Python 3.11 or newer with its venv module, and glibc: llvmlite has no wheel for Alpine.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/saddlescope UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
COPY pyproject.toml uv.lock ./
RUN /opt/uv/bin/uv sync --locked --no-dev --no-install-project
COPY . .
RUN /opt/uv/bin/uv sync --locked --no-dev --no-editable

FROM ${BASE}
COPY --from=build /opt/saddlescope /opt/saddlescope
# Without the last setting, each thread keeps its own peak of memory.
ENV PATH=/opt/saddlescope/bin:/usr/local/bin:/usr/bin:/bin SADDLESCOPE_HOST=0.0.0.0 PORT=8000 MALLOC_ARENA_MAX=2
USER 65534:65534
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s \
  CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['PORT']), timeout=4); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
CMD ["saddlescope", "--no-browser"]
