package cluster

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

// job is the pod of the shipped CronJob: the command, the ConfigMap and the token.
type job struct {
	pod
	account string
	args    []string
}

// deployCronJob follows docs/check.md.
func deployCronJob(c *cluster, p project) job {
	c.t.Helper()
	succeed(c.t, c.kubectl("label", "namespace", namespace, "pod-security.kubernetes.io/warn=restricted"))
	succeed(c.t, c.kubectl("apply", "--warnings-as-errors", "-k", testenv.Repo("docs", "deploy")))
	succeed(c.t, c.kubectl("create", "configmap", "olmcompat-matrix", "-n", namespace,
		"--from-file=matrix.yaml="+p.matrix(), "--from-literal=releases=..2.1"))

	var cron batchv1.CronJob
	must(c.t, c.Get(c.t.Context(), client.ObjectKey{Namespace: namespace, Name: "olmcompat-check"}, &cron))
	spec := cron.Spec.JobTemplate.Spec.Template.Spec
	container, j := spec.Containers[0], job{
		pod:     c.newPod("olmcompat", namespace, spec.ServiceAccountName),
		account: spec.ServiceAccountName,
	}
	for name, text := range c.configMap(spec.Volumes[0].ConfigMap.Name) {
		j.mount(filepath.Join(container.VolumeMounts[0].MountPath, name), text)
	}
	var variables []string
	for _, variable := range container.Env {
		from := variable.ValueFrom.ConfigMapKeyRef
		variables = append(variables, "$("+variable.Name+")", c.configMap(from.Name)[from.Key])
	}
	for _, arg := range container.Args {
		j.args = append(j.args, strings.NewReplacer(variables...).Replace(arg))
	}
	j.waitUntilMay(true, "list", "subscriptions.operators.coreos.com")
	j.waitUntilMay(true, "patch", "installplans.operators.coreos.com")
	return j
}

func (c *cluster) configMap(name string) map[string]string {
	var configMap corev1.ConfigMap
	must(c.t, c.Get(c.t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, &configMap))
	return configMap.Data
}

// waitUntilMay waits for a change of RBAC to reach the server's authorizer.
func (j job) waitUntilMay(allowed bool, verb, resource string) {
	j.t.Helper()
	eventually(j.t, func() error {
		answer := run(
			j.t,
			j.kubectl(
				"--as=system:serviceaccount:"+namespace+":"+j.account,
				"auth",
				"can-i",
				"-n",
				namespace,
				verb,
				resource,
			),
		)
		if !strings.HasPrefix(answer.stdout, map[bool]string{true: "yes", false: "no"}[allowed]) {
			return fmt.Errorf("may it %s %s? %s", verb, resource, answer)
		}
		return nil
	})
}

func (j job) run() outcome {
	return run(j.t, j.command(slices.Concat(j.args, []string{"--format=json"})...))
}

// expectHold runs the job, which must leave the plan alone for the given reason.
func (j job) expectHold(plan *v1alpha1.InstallPlan, reason string) subscriptionReport {
	j.t.Helper()
	result := j.run()
	verdict := decodeOnlySubscription(j.t, result)
	if result.status != 1 || verdict.Safe || j.isApproved(plan) || !strings.Contains(verdict.Reason, reason) {
		j.t.Fatalf("want a hold because %q, got %s", reason, result)
	}
	j.t.Logf("held %s: %s; advice: %q", verdict.Next, verdict.Reason, verdict.Advice)
	return verdict
}

// expectApproval runs the job again only if OLM touched the plan meanwhile.
func (j job) expectApproval(plan *v1alpha1.InstallPlan) {
	j.t.Helper()
	eventually(j.t, func() error {
		result := j.run()
		verdict := decodeOnlySubscription(j.t, result)
		if strings.Contains(verdict.Reason, "changed while it was being judged") {
			return errors.New(verdict.Reason)
		}
		if result.status != 0 || !verdict.Approved || !j.isApproved(plan) {
			j.t.Fatalf("want an approval, got %s", result)
		}
		j.t.Logf("approved %s: %s", verdict.Next, verdict.Reason)
		return nil
	})
}

func (c *cluster) isApproved(plan *v1alpha1.InstallPlan) bool {
	var now v1alpha1.InstallPlan
	must(c.t, c.Get(c.t.Context(), client.ObjectKeyFromObject(plan), &now))
	return now.Spec.Approved
}
