package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
)

// pod is a program as a local process, whose root folder holds only what its
// pod's would. That is how it finds its account's token where it expects it.
type pod struct {
	*cluster
	root, program string
}

func (c *cluster) newPod(program, namespace, account string) pod {
	c.t.Helper()
	p := pod{c, c.t.TempDir(), program}
	must(c.t, os.Chmod(p.mount(program, readFile(c.t, built(program))), 0o700))
	const secrets = "var/run/secrets/kubernetes.io/serviceaccount/"
	p.mount(secrets+"token", succeed(c.t, c.kubectl("create", "token", account, "-n", namespace)))
	p.mount(secrets+"ca.crt", string(c.plane.Config.CAData))
	return p
}

func (p pod) mount(path, text string) string {
	return writeFile(p.t, filepath.Join(p.root, path), text)
}

func (p pod) command(args ...string) *exec.Cmd {
	server := p.plane.ControlPlane.GetAPIServer().SecureServing
	cmd := exec.Command("unshare", append([]string{"--root", p.root, "/" + p.program}, args...)...)
	cmd.Env = []string{"KUBERNETES_SERVICE_HOST=" + server.Address, "KUBERNETES_SERVICE_PORT=" + server.Port}
	return cmd
}
