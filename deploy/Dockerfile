# From the project's root: docker build -f deploy/Dockerfile -t segscore .
FROM python:3.14-slim AS build
COPY . /src
RUN python -m venv /opt/segscore && /opt/segscore/bin/pip install --no-cache-dir /src
# This builds the default model and the one for typing, so that the image needs no network.
RUN SEGSCORE_CACHE=/opt/segscore/cache /opt/segscore/bin/segscore model build

FROM python:3.14-slim
COPY --from=build /opt/segscore /opt/segscore
ENV PATH=/opt/segscore/bin:$PATH SEGSCORE_CACHE=/opt/segscore/cache
USER 65534:65534
EXPOSE 8550 8551
# Beyond loopback the daemon does not start without SEGSCORE_TOKEN.
ENTRYPOINT ["segscore", "serve", "--host", "0.0.0.0", "--http-port", "8551"]
