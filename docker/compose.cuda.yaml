# Goes after compose.yaml, with GDGYM_TORCH=cuda. It lends the learner the host's NVIDIA GPUs.
x-gpu: &gpu
  deploy:
    resources:
      reservations:
        devices:
          - { driver: nvidia, count: all, capabilities: [gpu] }

services:
  train: *gpu
  server: *gpu
