#!/usr/bin/env bash
# Prints the folder of an environment under build/ that has the named packages from
# conda-forge, and creates it first if need be.
#
#     tools/conda.sh NAME PACKAGE...
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/build/conda/$1
shift

if [[ $(cat "$prefix/packages" 2>/dev/null) != "$*" ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba (https://mamba.readthedocs.io) to get these from conda-forge: $*" >&2
        exit 1
    fi
    echo "Installing from conda-forge into $prefix: $*" >&2
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/packages"
fi
echo "$prefix"
