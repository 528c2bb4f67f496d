#!/usr/bin/env bash
# Prints the Go tests that need a program besides Go and a Vulkan driver: those that call
# expect.Needs, and all those of the window and of MPI, whose files have build tags.
# With a program's name, it prints only those that need that one.
set -euo pipefail
cd "$(dirname "$0")/.."

find . -path ./build -prune -o -name '*_test.go' -exec awk -v program="${1:-}" '
    FNR == 1 { name = ""; tagged = /^\/\/go:build .*(glfw|mpi)/ }
    /^func / { name = /^func Test/ ? substr($2, 1, index($2, "(") - 1) : "" }
    name != "" && (tagged && program == "" || /expect\.Needs\(/ && index($0, program ? program : "(")) { print name; name = "" }
' {} + | sort -u
