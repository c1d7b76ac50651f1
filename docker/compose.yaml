# docs/docker.md has the commands. Relative paths, here and in the variables, start at this folder.
name: gdgym

x-gdgym: &gdgym
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      TORCH: ${GDGYM_TORCH:-cpu}
  pull_policy: build # At each start, so that it follows the checkout and GDGYM_TORCH.
  user: ${GDGYM_USER:-1000:1000}
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 1m # An update on images can outlast the usual 10 s.

x-runs: &runs
  type: bind
  source: ${GDGYM_RUNS:-../runs}
  target: /runs
  bind:
    create_host_path: false # Docker would make it as root.

services:
  train:
    <<: *gdgym
    command: train ${GDGYM_ARGS:-ball_chase}
    volumes:
      - *runs
      - type: bind
        source: ${GDGYM_GAME:-../godot_project}
        target: /game
        read_only: true
        bind:
          create_host_path: false

  server:
    <<: *gdgym
    profiles: [server]
    command: train --host 0.0.0.0 --port 11008 ${GDGYM_SERVER_ARGS:-}
    environment: [GDGYM_TOKEN]
    ports: ["127.0.0.1:11008:11008"]
    volumes: [*runs]

  tensorboard:
    <<: *gdgym
    entrypoint: [tini, --, tensorboard]
    # The fast loader would look for cloud credentials on the network.
    command: --logdir /runs --host 0.0.0.0 --port 6006 --load_fast false
    ports: ["127.0.0.1:6006:6006"]
    volumes:
      - <<: *runs
        read_only: true
