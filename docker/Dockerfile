# From the repository's root: docker build -f docker/Dockerfile -t gdgym .
# Forky is the first Debian that has Godot 4.6.
ARG BASE=debian:forky-slim
FROM $BASE

# "cpu" takes Debian's torch, which is several times slower without OpenBLAS.
# "cuda" leaves it to pip, since PyPI's build brings CUDA with it.
ARG TORCH=cpu
RUN case "$TORCH" in \
        cpu) torch="python3-torch libopenblas0-openmp" ;; \
        cuda) torch= ;; \
        *) echo "TORCH must be cpu or cuda, not $TORCH." >&2; exit 1 ;; \
    esac \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates godot python3-venv tini $torch \
        xvfb libgl1 libgl1-mesa-dri libxcursor1 libxi6 libxinerama1 libxkbcommon0 libxrandr2 \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*

# The dependencies come first, so that a change to gdgym does not fetch them again.
ENV PATH=/opt/gdgym/bin:$PATH
COPY pyproject.toml /usr/share/gdgym/
RUN python3 -m venv --system-site-packages /opt/gdgym \
 && python -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
        < /usr/share/gdgym/pyproject.toml \
  | pip install --no-cache-dir -r /dev/stdin
# Not a bind mount, whose changes buildah's cache would miss.
COPY . /usr/src/gdgym
RUN pip install --no-cache-dir --no-deps /usr/src/gdgym \
 && install -m 644 /usr/src/gdgym/docker/entrypoint.py /usr/share/gdgym/ \
 && install -d -m 1777 /tmp/.X11-unix

# Any uid may run it, so nothing may depend on /etc/passwd: torch asks for the user's name.
ENV HOME=/tmp/home USER=gdgym GODOT=/usr/bin/godot
USER 1000:1000
# So that gdgym's default folder is /runs.
WORKDIR /
# tini passes signals on, and reaps whatever a killed engine leaves.
ENTRYPOINT ["tini", "-s", "--", "python", "/usr/share/gdgym/entrypoint.py"]
CMD ["--help"]
