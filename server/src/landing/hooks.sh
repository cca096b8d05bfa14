# Commits in a worker, with only the given hooks. Arguments: the tree, the message, then each hook's name and script.
set -e
tree=$1 message=$2 hooks=$PWD/.git/hooks
rm -rf "$hooks"
mkdir "$hooks"
shift 2
while [ $# -gt 0 ]; do
  printf '%s\n' "$2" >"$hooks/$1"
  chmod +x "$hooks/$1"
  shift 2
done
git read-tree "$tree"
git update-index -q --refresh || true
PATH=$PWD/node_modules/.bin:$PWD/.venv/bin:$PATH
git -c core.hooksPath="$hooks" -c commit.gpgSign=false commit --quiet --allow-empty --cleanup=whitespace -m "$message"
