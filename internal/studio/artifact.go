// Package studio checks, compares, pulls and deploys whole Fluig Studio projects.
//
// A [Project] and a [Server] both yield the same artifacts, so one comparison and one
// plan serve a deploy from disk and a promotion from server to server.
package studio

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Ref names an artifact. A form's id is its dataset name, which is the same on every server.
type Ref struct {
	Kind Kind   `json:"kind"`
	ID   string `json:"id"`
}

func (r Ref) String() string { return string(r.Kind) + " " + r.ID }

func (r Ref) compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Kind.position(), other.Kind.position()), cmp.Compare(r.ID, other.ID))
}

func sortArtifacts(artifacts []*artifact) {
	slices.SortStableFunc(artifacts, func(a, b *artifact) int { return a.compare(b.Ref) })
}

// artifact is one thing that is deployed as a whole. A blank setting means "as the target has it".
type artifact struct {
	Ref
	name        string // a form's title, or a mechanism's name
	description string
	scripts     []part
	files       []part // of a form or a widget
	draft       bool   // the server holds unpublished work on it
	inactive    bool   // a dataset that is disabled

	form    *formDetails
	process *processDetails
	widget  *widgetDetails

	paths  []string // in a project: the files and folders that make it up
	unread []string // in a project: the names of parts whose files cannot be read
	faults []Finding
	values *values // in a project, once it is loaded
}

// part is a script or a form file. Scripts are UTF-8; form files are bytes.
type part struct {
	name string
	data []byte
	path string // in a project
	lost bool   // the server lists the file and cannot give it

	// If the file has markers, template is what it holds. data has the values, and sample has no secret.
	template, sample []byte
}

// code is the script of a dataset, mechanism or global event.
func (a *artifact) code() string { return string(a.scripts[0].data) }

// label names a part as it would be named in a project.
func (a *artifact) label(p part, script bool) string {
	return cmp.Or(p.path, a.kind().fileName(a, p.name, script))
}

func findPart(parts []part, name string) (part, bool) {
	i := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
	if i < 0 {
		return part{}, false
	}
	return parts[i], true
}

// overlay returns the parts of top, and those of base that top lacks, by name.
func overlay(base, top []part) []part {
	all := slices.Concat(top, base)
	slices.SortStableFunc(all, func(a, b part) int { return cmp.Compare(a.name, b.name) })
	return slices.CompactFunc(all, func(a, b part) bool { return a.name == b.name })
}

// fingerprint changes whenever anything that a deploy reads or writes does. It ignores line
// ends, so that a plan made on Linux applies to a checkout on Windows.
func (a *artifact) fingerprint() string {
	if a == nil {
		return ""
	}
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %q %t %t", a.Ref, a.name, a.description, a.draft, a.inactive)
	for _, p := range slices.Concat(a.scripts, a.files) {
		fmt.Fprintf(h, " %q %s", p.name, contentHash(p.data))
	}
	fmt.Fprint(h, a.kind().fingerprint(a))
	return hex.EncodeToString(h.Sum(nil))
}

func contentHash(data []byte) string {
	sum := sha256.Sum256(unixText(data))
	return hex.EncodeToString(sum[:])
}

func (a *artifact) isFaulty() bool { return slices.ContainsFunc(a.faults, Finding.isError) }

func isBlank(p part) bool { return strings.TrimSpace(string(p.data)) == "" }
