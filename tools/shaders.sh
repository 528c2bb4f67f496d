#!/usr/bin/env bash
# Compiles and validates every shader. With --check it changes nothing, and
# fails if the committed SPIR-V is stale.
set -euo pipefail
cd "$(dirname "$0")/.."
export LC_ALL=C
# Debian 12's compiler does not know cooperative matrices, and its optimiser loses `precise` where it unrolls a loop.
PATH=$(tools/newer-vulkan.sh)/bin:$PATH

shaders=(glsl/*.comp vk/testdata/*.comp)
scratch=$(mktemp)
trap 'rm -f "$scratch"' EXIT
target() { local path=${1%.comp}.spv; echo "${path/#glsl/spirv}"; }
compile() {
    # glslc's own -O would drop the bindings that a kernel declares and does not use.
    glslc -Werror --target-env=vulkan1.1 "$1" -o - |
        spirv-opt -O --strip-debug --preserve-bindings --target-env=vulkan1.1 - -o "$2"
    spirv-val --target-env vulkan1.1 "$2"
}
compiler=$({ glslc --version; spirv-opt --version 2>&1; } | sed '/^$/d' | paste -sd ' ')

compile tools/precise.comp "$scratch"
if [[ $(spirv-dis "$scratch" | grep -c NoContraction) -lt 16 ]]; then
    echo "This optimiser loses \`precise\`: $compiler" >&2
    exit 1
fi

if [[ ${1:-} != --check ]]; then
    rm -f spirv/*.spv
    for shader in "${shaders[@]}"; do compile "$shader" "$(target "$shader")"; done
    { echo "# $compiler"; sha256sum glsl/* spirv/*.spv vk/testdata/*.{comp,spv}; } >spirv/SHA256SUMS
    exit
fi

stale() { echo "$1 is stale: run make shaders" >&2; exit 1; }
sha256sum --check --quiet spirv/SHA256SUMS || stale "the SPIR-V"
for shader in "${shaders[@]}"; do
    grep -qF " $shader" spirv/SHA256SUMS || stale "$(target "$shader")"
    compile "$shader" "$scratch"
    # Another compiler gives other bytes, and then the checksums are the whole check.
    if grep -qxF "# $compiler" spirv/SHA256SUMS; then
        cmp -s "$scratch" "$(target "$shader")" || stale "$(target "$shader")"
    fi
done
