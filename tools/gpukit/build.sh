#!/usr/bin/env bash
# Builds build/gpu-kit: all that run.sh needs on a Linux machine with a GPU's driver and no network.
set -euo pipefail
cd "$(dirname "$0")/../.."
kit=build/gpu-kit

# conda-forge's loader needs only glibc 2.17, where Debian's needs Debian's own. NVIDIA's driver does not start without libEGL.
loader=$(tools/conda.sh loader libvulkan-loader libegl)
licences() { echo "$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$loader"/conda-meta/"$1"-*.json)/info/licenses"; }

rm -rf "$kit"
mkdir -p "$kit/lib" "$kit/python"
CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o "$kit/vkann" ./cmd/vkann
cp -L "$loader"/lib/{libvulkan.so.1,libEGL.so.1,libGLdispatch.so.0} "$kit/lib/"
cp "$(licences libvulkan-loader)/LICENSE.txt" "$kit/lib/libvulkan-LICENSE.txt"
cp "$(licences libglvnd)/README.md" "$kit/lib/libglvnd-LICENSE.md"
cp tools/gpukit/nvidia_icd.json "$kit/lib/"
cp tools/peers/python/{harness,on_torch}.py "$kit/python/"
cp tools/gpukit/run.sh "$kit/"

megabytes=$(du -s --apparent-size --block-size=1000000 "$kit" | cut -f1)
echo "$kit has $megabytes MB. Copy it to the machine with the GPU, and start run.sh there."
((megabytes < 60)) || { echo "It should stay under 60 MB." >&2; exit 1; }
