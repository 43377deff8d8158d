package diag

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// WriteGitHub writes findings as the workflow commands that GitHub Actions
// shows as annotations on a pull request.
func WriteGitHub(w io.Writer, findings []Finding) error {
	escapeData := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
	out := bufio.NewWriter(w)
	for _, f := range findings {
		command := string(f.Severity)
		if f.Severity == Info {
			command = "notice"
		}
		var properties string
		if f.File != "" {
			properties = "file=" + escapeProperty(filepath.ToSlash(f.File)) + ","
			if f.Line > 0 {
				properties += fmt.Sprintf("line=%d,", f.Line)
			}
		}
		properties += "title=" + escapeProperty(f.Rule)
		line := fmt.Sprintf("::%s %s::%s", command, properties, escapeData(f.withHint()))
		fmt.Fprintln(out, Printable(line))
	}
	return out.Flush()
}

// withHint returns the message and the hint as one text, for formats that have no field for a hint.
func (f Finding) withHint() string {
	if f.Hint == "" {
		return f.Message
	}
	return f.Message + "\nfix: " + f.Hint
}
