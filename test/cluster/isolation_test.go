package cluster

import (
	"errors"
	"fmt"
	"net"
	"os"
	"testing"
)

// binVariable names the folder in which run.sh has built the programs.
const binVariable = "OLMCOMPAT_CLUSTER_BIN"

func TestMain(m *testing.M) {
	if os.Getenv(binVariable) != "" {
		if err := prepareNetwork(); err != nil {
			fmt.Fprintln(os.Stderr, "refusing to run the cluster tests:", err)
			os.Exit(2)
		}
	}
	m.Run()
}

// OLM's operators and opm serve listen on every interface, without authentication.
func prepareNetwork() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	if err := requireFreshNamespace(interfaces); err != nil {
		return fmt.Errorf("%w; start them with test/cluster/run.sh", err)
	}
	return raiseLoopback()
}

// In a new network namespace nothing is up yet, not even loopback. That tells
// it from a machine that is merely offline.
func requireFreshNamespace(interfaces []net.Interface) error {
	if len(interfaces) == 0 {
		return errors.New("there is no loopback interface")
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 {
			return fmt.Errorf("this is not a new network namespace: %s is up", i.Name)
		}
	}
	return nil
}

func TestOnlyANewNetworkNamespaceWillDo(t *testing.T) {
	down := net.Interface{Name: "lo", Flags: net.FlagLoopback}
	if err := requireFreshNamespace([]net.Interface{down, {Name: "sit0"}}); err != nil {
		t.Error(err)
	}
	for _, interfaces := range [][]net.Interface{
		nil,
		{{Name: "lo", Flags: net.FlagLoopback | net.FlagUp}},
		{down, {Name: "eth0", Flags: net.FlagUp}},
	} {
		if requireFreshNamespace(interfaces) == nil {
			t.Errorf("accepted %v", interfaces)
		}
	}
}
