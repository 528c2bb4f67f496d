#!/usr/bin/env bash
# Builds a wheel for each named target into build/wheels. Zig is the C compiler, since it links against any release of glibc, and for any system.
#
#     tools/wheel.sh linux-amd64 linux-arm64 windows-amd64
set -euo pipefail
cd "$(dirname "$0")/.."
bin=$(tools/conda.sh wheel zig=0.15 hatchling)/bin

for target in "$@"; do
    case $target in
    linux-amd64) triple=x86_64-linux-gnu.2.17 platform=manylinux_2_17_x86_64 ;;
    linux-arm64) triple=aarch64-linux-gnu.2.17 platform=manylinux_2_17_aarch64 ;;
    windows-amd64) triple=x86_64-windows-gnu platform=win_amd64 ;;
    *)
        echo "There is no wheel for $target. On that system, pip install . builds the package." >&2
        exit 1
        ;;
    esac
    rm -f build/wheels/*-"$platform".whl
    GOOS=${target%-*} GOARCH=${target#*-} CC="'$bin/zig' cc -target $triple" VKANN_WHEEL_PLATFORM=$platform \
        "$bin/hatchling" build --target wheel --directory build/wheels
done
