#!/usr/bin/env bash
# Fails if the committed assembly is not what tools/genasm writes.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

go run -C tools/genasm . "$scratch"
for path in "$scratch"/*; do
    file=${path##*/}
    cmp -s "$path" "internal/cpu/simd/$file" || { echo "$file is stale: run make assembly" >&2; exit 1; }
done
