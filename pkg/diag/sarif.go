package diag

import (
	"cmp"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// Tool describes the program whose findings a SARIF log holds.
type Tool struct {
	Name, Version, URL string
	Rules              []Rule
}

// Rule describes a kind of finding in a SARIF log.
type Rule struct {
	Name, Summary string
	// URL is the rule's documentation.
	URL string
}

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Results []sarifResult `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	URL     string      `json:"informationUri,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID      string    `json:"id"`
	Summary sarifText `json:"shortDescription"`
	URL     string    `json:"helpUri,omitempty"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifResult struct {
	RuleID     string          `json:"ruleId"`
	RuleIndex  int             `json:"ruleIndex"`
	Level      string          `json:"level"`
	Message    sarifText       `json:"message"`
	Locations  []sarifLocation `json:"locations"`
	Properties struct {
		Package  string   `json:"package,omitempty"`
		Channel  string   `json:"channel,omitempty"`
		Versions []string `json:"versions,omitempty"`
	} `json:"properties"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// WriteSARIF writes findings as a SARIF 2.1.0 log, for code scanning.
func WriteSARIF(w io.Writer, findings []Finding, tool Tool) error {
	driver := sarifDriver{Name: tool.Name, Version: tool.Version, URL: tool.URL, Rules: []sarifRule{}}
	for _, rule := range tool.Rules {
		driver.Rules = append(driver.Rules, sarifRule{ID: rule.Name, Summary: sarifText{rule.Summary}, URL: rule.URL})
	}
	run := sarifRun{Results: []sarifResult{}}
	for _, f := range findings {
		result := newSARIFResult(f)
		result.RuleIndex = slices.IndexFunc(driver.Rules, func(r sarifRule) bool { return r.ID == f.Rule })
		if result.RuleIndex < 0 {
			result.RuleIndex = len(driver.Rules)
			driver.Rules = append(driver.Rules, sarifRule{ID: f.Rule, Summary: sarifText{f.Rule}})
		}
		run.Results = append(run.Results, result)
	}
	run.Tool.Driver = driver
	return encodeJSON(w, sarifLog{
		Schema:  "https://json.schemastore.org/sarif-2.1.0.json",
		Version: "2.1.0",
		Runs:    []sarifRun{run},
	})
}

func newSARIFResult(f Finding) sarifResult {
	result := sarifResult{RuleID: f.Rule, Level: string(f.Severity), Message: sarifText{f.withHint()}}
	if f.Severity == Info {
		result.Level = "note"
	}
	result.Properties.Package = f.Package
	result.Properties.Channel = f.Channel
	result.Properties.Versions = f.Versions
	// GitHub refuses the whole log if one result has no location.
	var location sarifLocation
	location.Physical.Artifact.URI = fileURI(cmp.Or(f.File, "."))
	location.Physical.Region.StartLine = max(1, f.Line)
	result.Locations = []sarifLocation{location}
	return result
}

func fileURI(file string) string {
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/") // a Windows path starts with its drive
	}
	return uri.String()
}
