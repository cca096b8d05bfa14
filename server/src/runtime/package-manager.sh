#!/bin/sh
# Installed as pnpm, yarn and bun, last on PATH, for an image that has none of its own.
name=${0##*/}
pinned=$(sed -n "s/.*\"packageManager\" *: *\"\($name@[0-9.]*\).*/\1/p" /workspace/package.json 2>/dev/null)
case $pinned in
  yarn@[2-9]*)
    pinned=@yarnpkg/cli-dist@${pinned#*@}
    # This Yarn does not read the usual variables.
    export YARN_HTTP_PROXY="$HTTP_PROXY" YARN_HTTPS_PROXY="$HTTPS_PROXY"
    ;;
esac
exec npx --yes --prefer-offline --package="${pinned:-$name}" -- "$name" "$@"
