package main

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/testenv"
)

var (
	// The target of a link to another site has a colon, so it does not match.
	pageLink    = regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// link is a link to a file of the repository. Its anchor may be empty.
type link struct{ path, anchor string }

func linksOf(pagePath, page string) []link {
	var links []link
	prose := codeSpan.ReplaceAllString(fencedBlock.ReplaceAllString(page, ""), "")
	for _, match := range pageLink.FindAllStringSubmatch(prose, -1) {
		target := pagePath
		if match[1] != "" {
			target = path.Join(path.Dir(pagePath), match[1])
		}
		links = append(links, link{target, match[2]})
	}
	return links
}

// anchorOf returns the anchor that GitHub gives a heading.
func anchorOf(title string) string {
	return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title), ""), " ", "-")
}

func anchorsOf(page string) map[string]bool {
	anchors := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(fencedBlock.ReplaceAllString(page, ""), -1) {
		anchor := anchorOf(match[1])
		for n := 1; anchors[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", anchorOf(match[1]), n)
		}
		anchors[anchor] = true
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manualPages(t)
	for _, name := range []string{"CHANGELOG.md", "CONTRIBUTING.md"} {
		pages[name] = readPage(t, name)
	}
	for name, page := range pages {
		t.Run(name, func(t *testing.T) {
			for _, to := range linksOf(name, page) {
				if _, err := os.Stat(testenv.Repo(to.path)); err != nil {
					t.Errorf("there is no %s", to.path)
				} else if to.anchor != "" && !anchorsOf(readPage(t, to.path))[to.anchor] {
					t.Errorf("%s has no heading #%s", to.path, to.anchor)
				}
			}
		})
	}
}

func TestEveryPageIsInTheIndex(t *testing.T) {
	const index = "docs/README.md"
	unlisted := manualPages(t)
	for _, to := range linksOf(index, readPage(t, index)) {
		delete(unlisted, to.path)
	}
	for name := range unlisted {
		if name != index && name != "README.md" {
			t.Errorf("%s does not link to %s", index, name)
		}
	}
}
