#!/usr/bin/env bash
# Runs the cluster tests inside a network namespace that has only loopback.
# Arguments go to the test binary: run.sh -test.run Approve
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
bin=$root/bin/cluster
olm=github.com/operator-framework/operator-lifecycle-manager
olm_v1=github.com/operator-framework/operator-controller
# The last release, whose installed guards must go on working.
released=f12cf00

fail() {
	echo "test-cluster: $*" >&2
	exit 2
}

# The PID namespace ends every server with the tests, however they end.
choose_isolation() {
	command -v unshare >/dev/null || fail "needs Linux and util-linux's unshare"
	isolate=(unshare --net --pid --fork --kill-child)
	"${isolate[@]}" true 2>/dev/null && return
	isolate+=(--user --map-root-user)
	"${isolate[@]}" true || fail "cannot make a network namespace: run as root, or allow unprivileged user namespaces"
}

has_control_plane() { [[ -x $1/etcd && -x $1/kube-apiserver && -x $1/kube-controller-manager && -x $1/kubectl ]]; }

find_control_plane() {
	if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
		has_control_plane "$KUBEBUILDER_ASSETS" || fail "KUBEBUILDER_ASSETS must hold etcd, kube-apiserver, kube-controller-manager and kubectl"
		KUBEBUILDER_ASSETS=$(cd "$KUBEBUILDER_ASSETS" && pwd)
		return
	fi
	KUBEBUILDER_ASSETS=$root/bin/kube/bin
	has_control_plane "$KUBEBUILDER_ASSETS" && return
	command -v micromamba >/dev/null ||
		fail "needs etcd, kube-apiserver, kube-controller-manager and kubectl: install micromamba, or set KUBEBUILDER_ASSETS to a folder that holds them"
	rm -rf "$root/bin/kube"
	micromamba create --quiet --yes --prefix "$root/bin/kube" --override-channels -c conda-forge \
		etcd kubernetes-server=1.34 kubernetes-client=1.34
}

build() {
	export CGO_ENABLED=0
	[[ -x $root/bin/opm ]] || make -C "$root" bin/opm
	go -C "$root" build -o "$bin/" ./cmd/olmcompat
	go -C "$root/test" build -o "$bin/" "$olm/cmd/catalog" "$olm/cmd/olm" "$olm/cmd/package-server" ./operator
	# OLM v1 is in a module of its own, as it takes older Kubernetes libraries.
	go -C "$root/test/tools/olmv1" build -tags containers_image_openpgp -o "$bin/" tool
	if [[ ! -x $bin/olmcompat-released ]] && git -C "$root" cat-file -e "$released^{commit}" 2>/dev/null; then
		local source
		source=$(mktemp -d)
		git -C "$root" archive "$released" | tar -x -C "$source"
		go -C "$source" build -o "$bin/olmcompat-released" ./cmd/olmcompat
		rm -rf "$source"
	fi
	go -C "$root/test" test -c -o "$bin/cluster.test" ./cluster
}

choose_isolation
find_control_plane
build

export KUBEBUILDER_ASSETS
export OLMCOMPAT_CLUSTER_BIN=$bin
OLMCOMPAT_OLM_CRDS=$(go -C "$root/test" list -m -f '{{.Dir}}' "$olm")/deploy/chart/crds
OLMCOMPAT_OLM_V1_MANIFEST=$(go -C "$root/test/tools/olmv1" list -m -f '{{.Dir}}' "$olm_v1")/manifests/standard.yaml
export OLMCOMPAT_OLM_CRDS OLMCOMPAT_OLM_V1_MANIFEST
TMPDIR=$(mktemp -d)
export TMPDIR

clean_up() {
	for job in $(jobs -pr); do kill -KILL "$job"; done
	wait
	rm -rf "$TMPDIR"
}
trap clean_up EXIT

# The tests mostly wait for OLM, so more of them than there are cores can run at once. With many more, OLM
# becomes so slow that its controllers overtake each other.
# The API servers inherit GOGC, which trades their memory for time.
# Each wait has a timeout of its own, so that of the whole run is generous enough for a busy machine.
# A test that fails leaves its logs in $bin/_artifacts.
cd "$root/test/cluster"
rm -rf "$bin/_artifacts"
GOGC=200 "${isolate[@]}" "$bin/cluster.test" -test.v -test.parallel=4 -test.timeout=60m \
	-test.artifacts -test.outputdir="$bin" "$@" &
wait $!
