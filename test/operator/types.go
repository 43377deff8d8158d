package main

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// MeshLens is one dashboard. Its CRD is in the example's bundles.
type MeshLens struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Version string `json:"version,omitempty"`
	} `json:"spec"`
	Status struct {
		// Stream and InstalledBy describe what runs, whatever spec.version says.
		Stream      string             `json:"stream,omitempty"`
		InstalledBy string             `json:"installedBy,omitempty"`
		Conditions  []metav1.Condition `json:"conditions,omitempty"`
	} `json:"status"`
}

// MeshLensList is a list of MeshLens.
type MeshLensList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []MeshLens `json:"items"`
}

func addMeshLens(scheme *runtime.Scheme) {
	api := schema.GroupVersion{Group: "meshlens.example.com", Version: "v1"}
	scheme.AddKnownTypes(api, &MeshLens{}, &MeshLensList{})
	metav1.AddToGroupVersion(scheme, api)
}

func (m *MeshLens) clone() *MeshLens {
	clone := *m
	m.DeepCopyInto(&clone.ObjectMeta)
	clone.Status.Conditions = slices.Clone(m.Status.Conditions)
	return &clone
}

// DeepCopyObject implements [runtime.Object].
func (m *MeshLens) DeepCopyObject() runtime.Object { return m.clone() }

// DeepCopyObject implements [runtime.Object].
func (l *MeshLensList) DeepCopyObject() runtime.Object {
	clone := &MeshLensList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for _, item := range l.Items {
		clone.Items = append(clone.Items, *item.clone())
	}
	return clone
}
