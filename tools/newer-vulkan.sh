#!/usr/bin/env bash
# Prints the folder of a Vulkan registry, compiler, validation layer and lavapipe that know cooperative
# matrices, which Debian 12's do not. It installs them first if need be.
exec "$(dirname "$0")/conda.sh" vulkan libvulkan-headers vulkan-validation-layers mesa-lavapipe=26.2 shaderc
