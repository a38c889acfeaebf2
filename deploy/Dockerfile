# From the repository's root:
#   docker build -f deploy/Dockerfile --target cpu -t newsift:0.2.0 .
#   docker build -f deploy/Dockerfile --target gpu -t newsift:0.2.0-gpu .

FROM python:3.11-slim AS source
ENV PIP_NO_CACHE_DIR=1
RUN python -m venv /opt/newsift
WORKDIR /src
COPY pyproject.toml README.md LICENSE ./
COPY newsift newsift

FROM source AS cpu-packages
RUN /opt/newsift/bin/pip install .

FROM source AS gpu-packages
# Both FAISS wheels install the same files, so one must go before the other comes.
RUN /opt/newsift/bin/pip install ".[gpu]" \
 && /opt/newsift/bin/pip uninstall --yes faiss-cpu \
 && /opt/newsift/bin/pip install faiss-gpu

FROM python:3.11-slim AS runtime
RUN useradd --uid 10001 --no-create-home --home-dir /var/cache/newsift newsift \
 && install --directory --owner newsift --mode 0700 /var/lib/newsift /var/cache/newsift
ENV PATH=/opt/newsift/bin:$PATH \
    HF_HOME=/var/cache/newsift/huggingface \
    NEWSIFT_STATE=/var/lib/newsift/state
WORKDIR /var/lib/newsift
USER 10001:10001
EXPOSE 8377
ENTRYPOINT ["newsift"]
CMD ["--help"]

FROM runtime AS gpu
# torch brings the CUDA libraries; the NVIDIA container toolkit brings the driver.
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
COPY --from=gpu-packages /opt/newsift /opt/newsift

FROM runtime AS cpu
COPY --from=cpu-packages /opt/newsift /opt/newsift
