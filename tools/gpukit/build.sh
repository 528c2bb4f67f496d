#!/usr/bin/env bash
# Builds build/gpu-kit: all that run.sh needs on a Linux machine with a GPU's driver and no network.
set -euo pipefail
cd "$(dirname "$0")/../.."
kit=build/gpu-kit

# conda-forge's loader needs only glibc 2.17, where Debian's needs Debian's own.
loader=$(tools/conda.sh loader libvulkan-loader)
package=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$loader"/conda-meta/libvulkan-loader-*.json)

rm -rf "$kit"
mkdir -p "$kit/lib" "$kit/python"
CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o "$kit/vkann" ./cmd/vkann
cp -L "$loader/lib/libvulkan.so.1" "$kit/lib/"
cp "$package/info/licenses/LICENSE.txt" "$kit/lib/libvulkan-LICENSE.txt"
cp tools/gpukit/nvidia_icd.json "$kit/lib/"
cp tools/peers/python/{harness,on_torch}.py "$kit/python/"
cp tools/gpukit/run.sh "$kit/"

megabytes=$(du -s --apparent-size --block-size=1000000 "$kit" | cut -f1)
echo "$kit has $megabytes MB. Copy it to the machine with the GPU, and start run.sh there."
((megabytes < 60)) || { echo "It should stay under 60 MB." >&2; exit 1; }
