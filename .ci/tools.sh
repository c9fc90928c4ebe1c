# Sourced by the scripts beside it: where pinned tools live, and how Node gets there.
tools=${NOTES_CI_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/notes-mcp-ci}
mkdir -p "$tools"

# need_node puts Node 24 on PATH, from conda-forge if the machine has another version.
need_node() {
  [[ $(node --version 2>/dev/null) == v24.* ]] && return
  [ -x "$tools/node/bin/node" ] || micromamba create -q -y -p "$tools/node" -c conda-forge nodejs=24
  export PATH=$tools/node/bin:$PATH
}

# need_npm NAME PACKAGE@VERSION… installs the packages in $tools/NAME.
need_npm() {
  local dir=$tools/$1
  shift
  need_node
  [ "$(cat "$dir/pins" 2>/dev/null)" = "$*" ] && return
  mkdir -p "$dir"
  echo '{"private": true}' >"$dir/package.json"
  npm install --prefix "$dir" --silent --ignore-scripts --save-exact "$@"
  echo "$*" >"$dir/pins"
}
