#!/usr/bin/env bash
# Fails if the committed assembly is not what tools/genasm writes.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

go run -C tools/genasm . -out "$scratch/avx2_amd64.s" -stubs "$scratch/avx2_amd64.go" -pkg simd
for file in avx2_amd64.s avx2_amd64.go; do
    # The first line records the command.
    cmp -s <(tail -n +2 "$scratch/$file") <(tail -n +2 "internal/cpu/simd/$file") || { echo "$file is stale: run make assembly" >&2; exit 1; }
done
