# The same without a GPU or CUDA's libraries: docker compose -f compose.yaml -f compose.cpu.yaml up --build
services:
  warpline:
    image: warpline:cpu
    build:
      args:
        BASE: ubuntu:24.04
    environment:
      WARPLINE_DEVICES: cpu
    deploy: !reset null
