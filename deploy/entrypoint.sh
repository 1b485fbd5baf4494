#!/bin/sh
# Numba reads its cache only from a folder that it can write to, and the image is read-only.
set -e
mkdir -p "$XDG_CACHE_HOME"
cp -R /opt/cache/. "$XDG_CACHE_HOME"
exec dxlens "$@"
