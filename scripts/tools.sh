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

# Takes its folder's name, its program, its package on conda-forge and its version. Without micromamba, the function
# download_<name> gets it from its makers.
install_tool() {
  [ -x "$TOOLS/$1/bin/$2" ] && return
  echo "Installing $2 $4 in $TOOLS/$1"
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$TOOLS/$1" --channel conda-forge "$3=$4" >/dev/null
  else
    install_packages curl:curl update-ca-certificates:ca-certificates
    "download_$1"
  fi
  hash -r
}

install_node() { install_tool node node nodejs "$NODE_VERSION"; }
install_gitea() { install_tool gitea gitea gitea "$GITEA_VERSION"; }
install_compose() { install_tool compose docker-compose docker-compose "$COMPOSE_VERSION"; }

download_node() {
  local name
  name=node-v$NODE_VERSION-linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
  curl -fsSL "https://nodejs.org/dist/v$NODE_VERSION/$name.tar.gz" | tar -xz -C "$TOOLS"
  mv "$TOOLS/$name" "$TOOLS/node"
}

download_gitea() {
  local name
  name=gitea-$GITEA_VERSION-linux-$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  curl -fsSL --create-dirs -o "$TOOLS/gitea/bin/gitea" "https://dl.gitea.com/gitea/$GITEA_VERSION/$name"
  chmod -R a+rx "$TOOLS/gitea"
}

download_compose() {
  curl -fsSL --create-dirs -o "$TOOLS/compose/bin/docker-compose" \
    "https://github.com/docker/compose/releases/download/v$COMPOSE_VERSION/docker-compose-linux-$(uname -m)"
  chmod -R a+rx "$TOOLS/compose"
}

install_build_tools() {
  install_packages git:git cc:build-essential bwrap:bubblewrap
  # Claude Code's adapter asks for Node 22.
  node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null || install_node
}
