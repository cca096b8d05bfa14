# Sourced by the other scripts: installs what is missing, and says so.

TOOLS=${TOYON_TOOLS:-/var/tmp/toyon-tools-$(id -u)}
NODE_VERSION=24.16.0
GITEA_VERSION=1.25.5
COMPOSE_VERSION=5.5.1
mkdir -p "$TOOLS"
[ -O "$TOOLS" ] || { echo "$TOOLS is somebody else's. Set TOYON_TOOLS to another folder." >&2; exit 1; }
PATH=$TOOLS/node/bin:$PATH:/usr/sbin:/sbin:$TOOLS/gitea/bin:$TOOLS/compose/bin

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Takes pairs such as `bwrap:bubblewrap`: a program, and the Debian package to install if it is missing.
install_packages() {
  local pair missing=()
  for pair in "$@"; do
    command -v "${pair%%:*}" >/dev/null || missing+=("${pair#*:}")
  done
  [ ${#missing[@]} = 0 ] && return
  echo "Installing with apt: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_node() {
  [ -x "$TOOLS/node/bin/node" ] && return
  echo "Installing Node $NODE_VERSION in $TOOLS/node"
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$TOOLS/node" --channel conda-forge "nodejs=$NODE_VERSION" >/dev/null
  else
    install_packages curl:curl update-ca-certificates:ca-certificates
    local name
    name=node-v$NODE_VERSION-linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
    curl -fsSL "https://nodejs.org/dist/v$NODE_VERSION/$name.tar.gz" | tar -xz -C "$TOOLS"
    mv "$TOOLS/$name" "$TOOLS/node"
  fi
  hash -r
}

install_gitea() {
  [ -x "$TOOLS/gitea/bin/gitea" ] && return
  echo "Installing Gitea $GITEA_VERSION in $TOOLS/gitea"
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$TOOLS/gitea" --channel conda-forge "gitea=$GITEA_VERSION" >/dev/null
  else
    install_packages curl:curl update-ca-certificates:ca-certificates
    local name
    name=gitea-$GITEA_VERSION-linux-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
    curl -fsSL --create-dirs -o "$TOOLS/gitea/bin/gitea" "https://dl.gitea.com/gitea/$GITEA_VERSION/$name"
    chmod -R a+rx "$TOOLS/gitea"
  fi
  hash -r
}

install_compose() {
  [ -x "$TOOLS/compose/bin/docker-compose" ] && return
  echo "Installing Docker Compose $COMPOSE_VERSION in $TOOLS/compose"
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$TOOLS/compose" --channel conda-forge "docker-compose=$COMPOSE_VERSION" >/dev/null
  else
    install_packages curl:curl update-ca-certificates:ca-certificates
    curl -fsSL --create-dirs -o "$TOOLS/compose/bin/docker-compose" \
      "https://github.com/docker/compose/releases/download/v$COMPOSE_VERSION/docker-compose-linux-$(uname -m)"
    chmod -R a+rx "$TOOLS/compose"
  fi
  hash -r
}

install_build_tools() {
  install_packages git:git cc:build-essential bwrap:bubblewrap
  # Claude Code's adapter asks for Node 22.
  node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null || install_node
}
