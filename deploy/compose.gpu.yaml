# Add with `-f compose.yaml -f compose.gpu.yaml` to judge on an NVIDIA GPU.
services:
  novelty:
    image: newsift:0.2.0-gpu
    build: {context: .., dockerfile: deploy/Dockerfile, target: gpu}
    environment:
      NEWSIFT_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
