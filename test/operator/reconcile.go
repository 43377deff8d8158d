package main

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/olmcompat/olmcompat/pkg/selector"
)

const conditionType = "VersionAccepted"

// reconciler runs a Deployment for each MeshLens, with the image of the stream that spec.version picks.
type reconciler struct {
	client.Client
	streams *selector.Table
	istio   string
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var lens MeshLens
	if err := r.Get(ctx, request.NamespacedName, &lens); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	// Resolve before touching anything, so that a bad value leaves what runs alone.
	selection, err := r.streams.Resolve(selector.Request{
		Kind: "MeshLens", Version: lens.Spec.Version, Istio: r.istio,
		Running: lens.Status.Stream, InstalledBy: lens.Status.InstalledBy,
	})
	if err != nil {
		// Trying again cannot help, so this is a condition and not an error.
		return ctrl.Result{}, r.report(ctx, &lens, metav1.ConditionFalse, reasonFor(err), err.Error())
	}
	if err := r.deploy(ctx, &lens, selection.Images["server"]); err != nil {
		return ctrl.Result{}, err
	}
	lens.Status.Stream, lens.Status.InstalledBy = selection.Stream, r.streams.Operator
	if selection.Untested {
		message := "Istio " + r.istio + " is newer than this release"
		return ctrl.Result{}, r.report(ctx, &lens, metav1.ConditionTrue, "Untested", message)
	}
	return ctrl.Result{}, r.report(ctx, &lens, metav1.ConditionTrue, "Deployed", "running stream "+selection.Stream)
}

// reasonFor returns the condition's reason for an error of the selector.
func reasonFor(err error) string {
	switch {
	case errors.As(err, new(*selector.UnknownError)):
		return "Unknown"
	case errors.As(err, new(*selector.RetiredError)):
		return "Retired"
	case errors.As(err, new(*selector.IncompatibleError)):
		return "Incompatible"
	}
	return "Misconfigured"
}

func (r *reconciler) deploy(ctx context.Context, lens *MeshLens, image string) error {
	server := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: lens.Namespace, Name: lens.Name}}
	_, err := ctrl.CreateOrUpdate(ctx, r.Client, server, func() error {
		// A Deployment's label selector cannot be changed, so the stream stays out of it.
		labels := map[string]string{"app": "meshlens", "instance": lens.Name}
		server.Spec.Selector = &metav1.LabelSelector{MatchLabels: labels}
		pod := &server.Spec.Template
		pod.Labels = labels
		if len(pod.Spec.Containers) == 0 {
			pod.Spec.Containers = []corev1.Container{{Name: "server"}}
		}
		pod.Spec.Containers[0].Image = image
		return ctrl.SetControllerReference(lens, server, r.Scheme())
	})
	return err
}

// report sets the condition VersionAccepted, and writes the status.
func (r *reconciler) report(
	ctx context.Context,
	lens *MeshLens,
	status metav1.ConditionStatus,
	reason, message string,
) error {
	meta.SetStatusCondition(&lens.Status.Conditions, metav1.Condition{
		Type: conditionType, Status: status, Reason: reason, Message: message, ObservedGeneration: lens.Generation,
	})
	return r.Status().Update(ctx, lens)
}
