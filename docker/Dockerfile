ARG BASE=docker.io/library/python:3.11-slim

FROM ${BASE} AS build
RUN python -m venv --without-pip /opt/baremo
COPY docker/requirements.lock /source/requirements.lock
RUN pip --python /opt/baremo/bin/python install --no-cache-dir --require-hashes -r /source/requirements.lock
COPY . /source
RUN pip --python /opt/baremo/bin/python install --no-cache-dir --no-deps /source

FROM ${BASE}
RUN useradd --uid 10001 --create-home baremo && install -d -o baremo -g baremo -m 700 /data
COPY --from=build /opt/baremo /opt/baremo
ENV PATH=/opt/baremo/bin:$PATH BAREMO_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/baremo
EXPOSE 8000
CMD ["baremo", "web", "--host", "0.0.0.0", "--port", "8000"]
