package preflight

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/olmcompat/olmcompat/internal/textutil"
	"github.com/olmcompat/olmcompat/pkg/diag"
	"github.com/olmcompat/olmcompat/pkg/fbc"
	"github.com/olmcompat/olmcompat/pkg/platform"
)

const checkSCC = "securityContextConstraints"

// privilege says how far a pod goes beyond restricted-v2, the SecurityContextConstraints that OpenShift
// lets every service account use. An SCC that allows one level is taken to allow those below it.
type privilege int

const (
	noPrivilege privilege = iota
	escalation
	fixedID
	hostAccess
)

// sccPrivileges lists OpenShift's weaker SCCs. Any other is taken to allow everything.
var sccPrivileges = map[string]privilege{
	"restricted-v2": noPrivilege,
	"restricted-v3": noPrivilege,
	"restricted":    escalation,
	"nonroot":       fixedID,
	"nonroot-v2":    fixedID,
	"anyuid":        fixedID,
}

// privilegedPod is a Deployment whose pods ask for more than the bundle lets their service account have.
type privilegedPod struct {
	deployment string
	settings   []podSetting
	at         location
}

type podSetting struct {
	text  string
	needs privilege
}

// readPrivileges records a Deployment's pod if OpenShift would not admit it.
func (r *bundleReader) readPrivileges(deployment string, pod corev1.PodSpec, at location) {
	settings := privilegedSettings(pod)
	if len(settings) == 0 {
		return
	}
	granted := r.privilegeOf(accountOf(pod))
	settings = slices.DeleteFunc(settings, func(s podSetting) bool { return s.needs <= granted })
	r.privilegedPods = append(r.privilegedPods, privilegedPod{deployment, settings, at})
}

// privilegedSettings returns the settings of a pod that restricted-v2 refuses.
func privilegedSettings(pod corev1.PodSpec) (settings []podSetting) {
	add := func(isSet bool, needs privilege, text string) {
		if s := (podSetting{text, needs}); isSet && !slices.Contains(settings, s) {
			settings = append(settings, s)
		}
	}
	addID := func(key string, id *int64) {
		// OpenShift gives each namespace a range of IDs from here on. A pod in a user namespace may use low ones.
		const firstAssignedID = 1_000_000_000
		if id != nil && *id < firstAssignedID && (pod.HostUsers == nil || *pod.HostUsers) {
			add(true, fixedID, fmt.Sprintf("%s: %d", key, *id))
		}
	}
	addSeccomp := func(profile *corev1.SeccompProfile) {
		if profile != nil && profile.Type != corev1.SeccompProfileTypeRuntimeDefault {
			add(true, hostAccess, "the seccomp profile "+string(profile.Type))
		}
	}
	add(pod.HostNetwork, hostAccess, "hostNetwork")
	add(pod.HostPID, hostAccess, "hostPID")
	add(pod.HostIPC, hostAccess, "hostIPC")
	for _, volume := range pod.Volumes {
		add(volume.HostPath != nil, hostAccess, "a hostPath volume")
		add(volume.NFS != nil, hostAccess, "an nfs volume")
	}
	if context := pod.SecurityContext; context != nil {
		addID("runAsUser", context.RunAsUser)
		addID("fsGroup", context.FSGroup)
		addSeccomp(context.SeccompProfile)
	}
	for _, c := range containers(pod) {
		for _, port := range c.Ports {
			add(port.HostPort != 0, hostAccess, "a hostPort")
		}
		context := cmp.Or(c.SecurityContext, &corev1.SecurityContext{})
		addID("runAsUser", context.RunAsUser)
		addSeccomp(context.SeccompProfile)
		add(context.Privileged != nil && *context.Privileged, hostAccess, "privileged")
		escalates := context.AllowPrivilegeEscalation
		add(escalates != nil && *escalates, escalation, "allowPrivilegeEscalation")
		for _, capability := range cmp.Or(context.Capabilities, &corev1.Capabilities{}).Add {
			add(capability != "NET_BIND_SERVICE", hostAccess, "the capability "+string(capability))
		}
	}
	return settings
}

// privilegeOf returns the most that the SCCs allow which the bundle lets a service account use.
func (r *bundleReader) privilegeOf(account string) (granted privilege) {
	grant := func(scc string) {
		allows, known := sccPrivileges[scc]
		if !known {
			allows = hostAccess
		}
		granted = max(granted, allows)
	}
	rules, foreignRoles := r.rightsOf(account)
	for _, rule := range rules {
		if !ruleAllows(rule, "use", "security.openshift.io", "securitycontextconstraints") {
			continue
		}
		if len(rule.ResourceNames) == 0 {
			return hostAccess
		}
		for _, name := range rule.ResourceNames {
			grant(name)
		}
	}
	for _, role := range foreignRoles {
		if scc, isSCC := strings.CutPrefix(role, "system:openshift:scc:"); isSCC || role == "cluster-admin" {
			grant(scc)
		}
	}
	return granted
}

// rightsOf returns the rules that the bundle gives a service account, and
// the names of the roles that it binds the account to without holding them.
func (r *bundleReader) rightsOf(account string) (rules []rbacv1.PolicyRule, foreignRoles []string) {
	strategy := r.Spec.InstallStrategy.StrategySpec
	for _, p := range slices.Concat(strategy.Permissions, strategy.ClusterPermissions) {
		if p.ServiceAccountName == account {
			rules = append(rules, p.Rules...)
		}
	}
	isSubject := func(s rbacv1.Subject) bool {
		return s.Kind == rbacv1.GroupKind || s.Name == account || strings.HasSuffix(s.Name, ":"+account)
	}
	// checkBuiltin reports a role or a binding that cannot be decoded.
	for _, m := range r.manifests {
		var binding rbacv1.RoleBinding
		if !strings.HasSuffix(m.Kind, "RoleBinding") || json.Unmarshal(m.JSON, &binding) != nil ||
			!slices.ContainsFunc(binding.Subjects, isSubject) {
			continue
		}
		var role rbacv1.Role
		if held := r.manifest(binding.RoleRef.Kind, binding.RoleRef.Name); held == nil {
			foreignRoles = append(foreignRoles, binding.RoleRef.Name)
		} else if json.Unmarshal(held.JSON, &role) == nil {
			rules = append(rules, role.Rules...)
		}
	}
	return rules, foreignRoles
}

func ruleAllows(rule rbacv1.PolicyRule, verb, group, resource string) bool {
	has := func(list []string, wanted string) bool {
		return slices.Contains(list, wanted) || slices.Contains(list, "*")
	}
	return has(rule.Verbs, verb) && has(rule.APIGroups, group) && has(rule.Resources, resource)
}

// checkPrivileges finds the pods that OpenShift does not admit. If the platform is not
// known, they are a warning for a bundle that names the OpenShift versions that it is for.
func (f *bundleFacts) checkPrivileges(found *refusalList, on platform.Platform) {
	// Before this minor the default SCC was "restricted".
	const firstWithRestrictedV2 = 11
	if !on.IsOpenShift() && (f.openShiftVersions == "" || !on.Kubernetes.IsZero()) {
		return
	}
	mayEscalate := on.OpenShift.Major == 4 && on.OpenShift.Minor < firstWithRestrictedV2
	for _, pod := range f.privilegedPods {
		var texts []string
		for _, s := range pod.settings {
			if s.needs != escalation || !mayEscalate {
				texts = append(texts, s.text)
			}
		}
		if texts == nil {
			continue
		}
		refused := on.IsOpenShift()
		found.add(Refusal{Rule: diag.RuleInstallRefused, OLM: olmsIf(refused, refused), Check: checkSCC, at: pod.at}).
			reasonf("OpenShift's default SCC refuses the pods of Deployment %s, which ask for %s",
				pod.deployment, textutil.List(texts)).
			hint("leave that out, or let the service account use an SCC that allows it, in clusterPermissions")
	}
}

// CheckInstallOver is like [Checker.CheckInstall], for a release that replaces a running one. If that one's pods need
// the same privileges, an administrator has granted them.
func (c *Checker) CheckInstallOver(from, to *fbc.Bundle, on platform.Platform) []Refusal {
	var granted refusalList
	c.read(from).checkPrivileges(&granted, on)
	return slices.DeleteFunc(c.CheckInstall(to, on), func(r Refusal) bool {
		return slices.ContainsFunc(granted, func(old Refusal) bool { return old.Reason == r.Reason })
	})
}
