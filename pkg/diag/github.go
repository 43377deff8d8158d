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
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(w)
	for _, f := range findings {
		command, place := string(f.Severity), ""
		if f.Severity == Info {
			command = "notice"
		}
		if f.File != "" {
			place = "file=" + property.Replace(filepath.ToSlash(f.File)) + ","
		}
		if f.File != "" && f.Line > 0 {
			place += fmt.Sprintf("line=%d,", f.Line)
		}
		fmt.Fprintln(
			out,
			Printable(
				fmt.Sprintf(
					"::%s %stitle=%s::%s",
					command,
					place,
					property.Replace(f.Rule),
					data.Replace(f.withHint()),
				),
			),
		)
	}
	return out.Flush()
}

func (f Finding) withHint() string {
	if f.Hint == "" {
		return f.Message
	}
	return f.Message + "\nfix: " + f.Hint
}
