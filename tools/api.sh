#!/usr/bin/env bash
# Prints every exported declaration of the public packages, without comments. `make api` saves that as api.txt, so that a
# change to the API shows in review, and `make lint` fails if the file is out of date.
set -euo pipefail
cd "$(dirname "$0")/.."
for package in $(go list -f '{{if ne .Name "main"}}{{.ImportPath}}{{end}}' ./... | grep -v /internal/); do
	echo "package $package"
	# go doc indents prose by four spaces, and declarations by tabs.
	go doc -all "$package" | sed -En '/^(CONSTANTS|VARIABLES|FUNCTIONS|TYPES)$/,$ { /^([A-Z]|    )/d; s|\s*//.*||; s/ +/ /g; /./p }'
	echo
done
