#!/bin/sh
# `npm start`: installs and builds, then runs the command in the folder where npm was called.
set -e
node scripts/install.mjs
tsx scripts/build.ts
checkout=$PWD
cd "${INIT_CWD:-.}"
exec node "$checkout/dist/flybridge.js" "$@"
