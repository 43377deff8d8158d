package kube

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// maxNote is the API server's limit, in bytes.
const maxNote = 1024

// Event is what "kubectl describe" shows under an object.
type Event struct {
	// Type is Normal or Warning.
	Type       string `json:"type"`
	Reason     string `json:"reason"`
	Action     string `json:"action"`
	Note       string `json:"note"`
	Controller string `json:"reportingController"`
	Instance   string `json:"reportingInstance"`
}

// Record creates an Event about an object.
func (l *Live) Record(ctx context.Context, about Object, e Event) error {
	if len(e.Note) > maxNote {
		e.Note = strings.ToValidUTF8(e.Note[:maxNote-len("...")], "") + "..."
	}
	meta := about.Metadata
	content, err := json.Marshal(struct {
		Event
		Metadata  Metadata          `json:"metadata"`
		Time      string            `json:"eventTime"`
		Regarding map[string]string `json:"regarding"`
	}{
		e,
		Metadata{GenerateName: meta.Name + "-", Namespace: meta.Namespace},
		time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"),
		map[string]string{
			"apiVersion": about.APIVersion,
			"kind":       about.Kind,
			"namespace":  meta.Namespace,
			"name":       meta.Name,
			"uid":        string(meta.UID),
		},
	})
	if err == nil {
		_, err = l.do(
			ctx,
			http.MethodPost,
			l.url("events.k8s.io", "v1", "namespaces", meta.Namespace, "events"),
			content,
		)
	}
	return err
}
