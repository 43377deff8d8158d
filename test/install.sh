#!/usr/bin/env bash
# Installs olmcompat in each way that users do, and tries each binary in an empty folder: with
# "go install" in a clone, with "go install ...@VERSION" from a module proxy, and from dist/.
# The first two take what is committed. Run it with "make test-install", which builds dist/.
set -euo pipefail
export CGO_ENABLED=0
repo=$(cd "$(dirname "$0")/.." && pwd)
module=$(go -C "$repo" list -m)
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

install_from_clone() {
	git clone --quiet "file://$repo" "$work/clone"
	GOBIN=$work/from-clone go -C "$work/clone" install ./cmd/olmcompat
	# This puts every dependency in the local module cache, for install_from_proxy.
	go -C "$work/clone" mod download
	rm -rf "$work/clone"
	try "$work/from-clone/olmcompat"
}

# write_proxy DIR VERSION lays out the committed tree as a module proxy serves it.
# See "go help goproxy". The go command checks the zip as it unpacks it.
write_proxy() {
	local versions=$1/$module/@v version=$2
	local tree=$work/zip/$module@$version
	mkdir -p "$versions" "$tree"
	git -C "$repo" archive HEAD | tar -C "$tree" -xf -

	# A module's zip has no nested modules, symbolic links or entries for folders.
	git -C "$repo" ls-tree -r --name-only HEAD | grep '/go\.mod$' | while read -r nested; do
		rm -rf "${tree:?}/$(dirname "$nested")"
	done
	find "$tree" -type l -delete
	(cd "$work/zip" && zip -q -r -D "$versions/$version.zip" .)

	cp "$tree/go.mod" "$versions/$version.mod"
	echo "{\"Version\": \"$version\"}" >"$versions/$version.info"
	echo "$version" >"$versions/list"
	rm -rf "$work/zip"
}

install_from_proxy() {
	local version=v0.0.1-install-test downloads reported
	write_proxy "$work/proxy" "$version"

	# The local module cache's download folder is a proxy too, so nothing is fetched. A module cache
	# of its own keeps the made-up version out of the real one, and with -trimpath the dependencies
	# still come from the build cache, where "make dist" has left them.
	downloads=$(go env GOMODCACHE)/cache/download
	GOPROXY="file://$work/proxy,file://$downloads" GONOPROXY=none GOSUMDB=off \
		GOMODCACHE=$work/modules GOBIN=$work/from-proxy \
		go -C "$work" install -trimpath -modcacherw "$module/cmd/olmcompat@$version"
	rm -rf "$work/modules"

	reported=$("$work/from-proxy/olmcompat" --version)
	if [[ $reported != *"$version"* ]]; then
		echo "installed $version, but --version says: $reported" >&2
		exit 1
	fi
	try "$work/from-proxy/olmcompat"
}

install_from_dist() {
	(cd "$repo/dist" && sha256sum --check checksums.txt)
	mkdir "$work/from-dist"
	tar -C "$work/from-dist" -xzf "$repo"/dist/olmcompat_*_"$(go env GOOS)_$(go env GOARCH)".tar.gz
	try "$work/from-dist/olmcompat"
}

install_from_clone
install_from_proxy
install_from_dist
