package cluster

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

// cronJobPod is the pod of the CronJob in docs/deploy, with its arguments, ConfigMap and token.
type cronJobPod struct {
	pod
	account string
	args    []string
}

// deployCronJob follows docs/guides/check.md.
func deployCronJob(c *cluster, p project) cronJobPod {
	c.t.Helper()
	c.mustKubectl("label", "namespace", namespace, "pod-security.kubernetes.io/warn=restricted")
	c.mustKubectl("apply", "--warnings-as-errors", "-k", testenv.Repo("docs", "deploy"))
	c.mustKubectl("create", "configmap", "olmcompat-matrix", "-n", namespace,
		"--from-file=matrix.yaml="+p.matrix(), "--from-literal=releases=..2.1")

	var cron batchv1.CronJob
	c.mustGet(namespace, "olmcompat-check", &cron)
	spec := cron.Spec.JobTemplate.Spec.Template.Spec
	container := spec.Containers[0]
	j := cronJobPod{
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
	j.waitForPermission("yes", namespace, j.account, "list", "subscriptions.operators.coreos.com")
	j.waitForPermission("yes", namespace, j.account, "patch", "installplans.operators.coreos.com")
	return j
}

func (c *cluster) configMap(name string) map[string]string {
	var configMap corev1.ConfigMap
	c.mustGet(namespace, name, &configMap)
	return configMap.Data
}

func (j cronJobPod) run() commandResult {
	return run(j.t, j.command(slices.Concat(j.args, []string{"--format=json"})...))
}

// expectHold runs the job, which must leave the plan alone for the given reason.
func (j cronJobPod) expectHold(plan *v1alpha1.InstallPlan, reason string) subscriptionReport {
	j.t.Helper()
	result := j.run()
	verdict := decodeOnlySubscription(j.t, result)
	if result.status != 1 || verdict.Safe || j.isApproved(plan) || !strings.Contains(verdict.Reason, reason) {
		j.t.Fatalf("want a hold because %q, got %s", reason, result)
	}
	j.t.Logf("held %s: %s; advice: %q", verdict.Next, verdict.Reason, verdict.Advice)
	return verdict
}

// expectApproval runs the job, which must approve the plan. If OLM has touched the plan meanwhile, the job runs again.
func (j cronJobPod) expectApproval(plan *v1alpha1.InstallPlan) {
	j.t.Helper()
	j.eventually(func() error {
		result := j.run()
		verdict := decodeOnlySubscription(j.t, result)
		if strings.Contains(verdict.Reason, "changed while it was being checked") {
			return errors.New(verdict.Reason)
		}
		if result.status != 0 || !verdict.Approved || !j.isApproved(plan) {
			j.t.Fatalf("want an approval, got %s", result)
		}
		j.t.Logf("approved %s: %s", verdict.Next, verdict.Reason)
		return nil
	})
}
