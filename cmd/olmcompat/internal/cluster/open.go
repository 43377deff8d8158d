package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // kubeconfigs may name this provider
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/olmcompat/olmcompat/cmd/olmcompat/internal/kube"
	"github.com/olmcompat/olmcompat/internal/fileio"
)

const requestTimeout = time.Minute

// Connect prepares to read the cluster that kubectl would. With no kubeconfig
// named, that is the one of $KUBECONFIG, of ~/.kube/config or of the pod it
// runs in; with no context, the current one. A Cluster remembers which APIs
// the server has, and is not safe for concurrent use.
func Connect(kubeconfig, kubeContext string) (*Cluster, error) {
	live, err := connect(kubeconfig, kubeContext)
	if err != nil {
		return nil, err
	}
	return &Cluster{live}, nil
}

func connect(kubeconfig, kubeContext string) (*kube.Live, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	rules.MigrationRules = nil // they would copy files
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: kubeContext}).
		ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("found no kubeconfig; name one, or read a dump instead")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.UserAgent, config.Timeout = "olmcompat", requestTimeout
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	transport, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	return kube.NewLive(transport, server), nil
}

// ReadDump reads what "kubectl get -o yaml" or "-o json" prints: a List, single
// objects, or several of either one after another. Messages call it label, and
// an error is a [diag.InputError].
func ReadDump(r io.Reader, label string) (*Cluster, error) {
	dump, err := kube.ReadDump(r, label)
	if err != nil {
		return nil, err
	}
	return &Cluster{dump}, nil
}

// LoadDump is [ReadDump] for a file.
func LoadDump(path string) (*Cluster, error) {
	data, err := fileio.ReadFile(path, fileio.MaxManifestSize)
	if err != nil {
		return nil, err
	}
	return ReadDump(bytes.NewReader(data), path)
}
