package cluster

import (
	"os"
	"os/exec"
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// pod is a program as a local process, whose root folder holds only what its
// pod's would. That is how it finds its account's token where it expects it.
type pod struct {
	*cluster
	root, program string
}

func (c *cluster) newPod(program, namespace, account string) pod {
	c.t.Helper()
	p := c.emptyPod(program)
	must(c.t, p.logIn(namespace, account))
	return p
}

func (c *cluster) emptyPod(program string) pod {
	p := pod{c, c.t.TempDir(), program}
	if os.Link(built(program), filepath.Join(p.root, program)) != nil {
		must(c.t, os.Chmod(p.mount(program, readFile(c.t, built(program))), 0o700))
	}
	p.mount(secrets+"ca.crt", string(c.plane.Config.CAData))
	return p
}

const secrets = "var/run/secrets/kubernetes.io/serviceaccount/"

func (p pod) logIn(namespace, account string) error {
	request := &authenticationv1.TokenRequest{}
	if err := p.SubResource("token").
		Create(p.t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: account}}, request); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(p.root, secrets, "token"), []byte(request.Status.Token), 0o600)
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
