package cluster

import (
	"os"
	"os/exec"
	"path/filepath"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const serviceAccountDir = "var/run/secrets/kubernetes.io/serviceaccount/"

// pod runs a program as a local process, with a root folder that holds only what its container would.
// That lets the program find its service account's token in the usual place.
type pod struct {
	*cluster
	root, program string
}

func (c *cluster) newPod(program, namespace, account string) pod {
	c.t.Helper()
	p := c.newPodWithoutToken(program)
	must(c.t, p.mountToken(namespace, account))
	return p
}

func (c *cluster) newPodWithoutToken(program string) pod {
	p := pod{cluster: c, root: c.t.TempDir(), program: program}
	if err := os.Link(builtProgram(program), filepath.Join(p.root, program)); err != nil {
		// The temporary folder is on another file system.
		copied := p.mount(program, readFile(c.t, builtProgram(program)))
		must(c.t, os.Chmod(copied, 0o700))
	}
	p.mount(serviceAccountDir+"ca.crt", string(c.env.Config.CAData))
	return p
}

func (p pod) mountToken(namespace, account string) error {
	serviceAccount := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: account}}
	request := &authenticationv1.TokenRequest{}
	if err := p.SubResource("token").Create(p.t.Context(), serviceAccount, request); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(p.root, serviceAccountDir, "token"), []byte(request.Status.Token), 0o600)
}

// mount puts a file in the pod, and returns its path outside the pod.
func (p pod) mount(path, text string) string {
	return writeFile(p.t, filepath.Join(p.root, path), text)
}

func (p pod) command(args ...string) *exec.Cmd {
	server := p.env.ControlPlane.GetAPIServer().SecureServing
	cmd := exec.Command("unshare", append([]string{"--root", p.root, "/" + p.program}, args...)...)
	cmd.Env = []string{"KUBERNETES_SERVICE_HOST=" + server.Address, "KUBERNETES_SERVICE_PORT=" + server.Port}
	return cmd
}
