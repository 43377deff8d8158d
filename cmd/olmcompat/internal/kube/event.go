package kube

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// maxNoteBytes is the API server's limit on an Event's note.
const maxNoteBytes = 1024

var eventResource = schema.GroupVersionResource{Group: "events.k8s.io", Version: "v1", Resource: "events"}

// Event is a message that "kubectl describe" shows under an object.
type Event struct {
	// Type is Normal or Warning.
	Type       string `json:"type"`
	Reason     string `json:"reason"`
	Action     string `json:"action"`
	Note       string `json:"note"`
	Controller string `json:"reportingController"`
	Instance   string `json:"reportingInstance"`
}

// eventObject is an events.k8s.io/v1 Event.
type eventObject struct {
	metav1.TypeMeta `json:",inline"`
	Event           `json:",inline"`
	Metadata        metav1.ObjectMeta      `json:"metadata"`
	Time            metav1.MicroTime       `json:"eventTime"`
	Regarding       corev1.ObjectReference `json:"regarding"`
}

// CreateEvent records an Event about an object.
func (c *Client) CreateEvent(ctx context.Context, about Object, e Event) error {
	if len(e.Note) > maxNoteBytes {
		e.Note = strings.ToValidUTF8(e.Note[:maxNoteBytes-len("...")], "") + "..."
	}
	namespace, name := about.Metadata.Namespace, about.Metadata.Name
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&eventObject{
		TypeMeta: metav1.TypeMeta{APIVersion: eventResource.GroupVersion().String(), Kind: "Event"},
		Event:    e,
		Metadata: metav1.ObjectMeta{GenerateName: name + "-", Namespace: namespace},
		Time:     metav1.NowMicro(),
		Regarding: corev1.ObjectReference{
			APIVersion: about.APIVersion,
			Kind:       about.Kind,
			Namespace:  namespace,
			Name:       name,
			UID:        types.UID(about.Metadata.UID),
		},
	})
	if err != nil {
		return err
	}
	event := &unstructured.Unstructured{Object: fields}
	got, err := c.dynamic.Resource(eventResource).Namespace(namespace).Create(ctx, event, metav1.CreateOptions{})
	if err != nil {
		return explainRequestError(err, "the new Event")
	}
	if kindOf(got) != kindOf(event) || got.GetGenerateName() != event.GetGenerateName() {
		other := Describe(got.GetKind(), got.GetNamespace(), got.GetName())
		return unexpectedResponse("the new Event", fmt.Sprintf("%q", other))
	}
	return nil
}
