#!/usr/bin/env bash
# Installs olmcompat both ways, from a git clone and from dist/, and uses each in an empty folder.
set -euo pipefail
repo=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

try() {
	local project
	project=$(mktemp -d "$work/project.XXXXXX")
	(
		cd "$project"
		"$1" --version
		"$1" init --example
		"$1" generate
		"$1" lint
		cmp catalog/meshlens/catalog.yaml "$repo/catalog/meshlens/catalog.yaml"
	)
}

git clone --quiet "file://$repo" "$work/clone"
(cd "$work/clone" && GOBIN=$work/installed go install ./cmd/olmcompat)
rm -rf "$work/clone"
try "$work/installed/olmcompat"

(cd "$repo/dist" && sha256sum --check checksums.txt)
mkdir "$work/unpacked"
tar -C "$work/unpacked" -xzf "$repo"/dist/olmcompat_*_"$(go env GOOS)_$(go env GOARCH)".tar.gz
try "$work/unpacked/olmcompat"
