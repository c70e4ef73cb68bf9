package studio

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/go-fluig/go-fluig/bpm/processxml"
)

// Status says how an artifact, or a piece of one, differs between a source and a target.
type Status string

// The statuses. A deploy keeps what is OnlyOnTarget. Removed is for a definition's states and links, a widget's files, and for what is pruned.
const (
	Added        Status = "added"
	Changed      Status = "changed"
	Removed      Status = "removed"
	OnlyOnTarget Status = "only-on-target"
	NotCompared  Status = "not-compared"
)

// Change is how one artifact differs.
type Change struct {
	Ref
	Status  Status   `json:"status"`
	Details []Detail `json:"details,omitempty"`
}

// Detail is one difference within an artifact.
type Detail struct {
	// Area is script, file, setting or layout, or for a process state, link, condition, assignment, process or other.
	Area   string `json:"area"`
	Item   string `json:"item"`
	Status Status `json:"status"`
	Field  string `json:"field,omitempty"`
	Old    string `json:"old,omitempty"`
	New    string `json:"new,omitempty"`
	// Diff is a unified diff from the target to the source.
	Diff string `json:"diff,omitempty"`

	name          string // of the script or file
	before, after []byte // what Diff is made from, once it is asked for
	template      []byte // the source's file, if it has markers
	values        *values
}

const (
	areaScript  = "script"
	areaFile    = "file"
	areaSetting = "setting"
	areaLayout  = "layout"

	settingState = "state"
	lostByServer = "lost by the server"
)

// needsWrite reports whether a deploy would alter the target.
func (c Change) needsWrite() bool {
	return c.Status == Added || slices.ContainsFunc(c.Details, func(d Detail) bool { return d.Status != OnlyOnTarget })
}

// compare finds what differs from target, which may be nil, to source. Without a difference the status is blank.
func compare(target, source *artifact) Change {
	c := Change{Ref: source.Ref, Status: Changed}
	if target == nil {
		c.Status, target = Added, &artifact{}
	} else {
		c.setting("name", target.name, source.name)
		c.setting("description", target.description, source.description)
		source.kind().compare(&c, target, source)
	}
	c.compareParts(source, areaFile, target.files, source.files)
	c.compareParts(source, areaScript, withoutBlank(target.scripts), source.scripts)
	if c.Status == Changed && len(c.Details) == 0 {
		c.Status = ""
	}
	return c
}

func withoutBlank(scripts []part) []part { return slices.DeleteFunc(slices.Clone(scripts), isBlank) }

func (c *Change) setting(name, before, after string) {
	if after != "" && !processxml.SameScript(before, after) {
		c.Details = append(c.Details, Detail{Area: areaSetting, Item: name, Status: Changed, Old: before, New: after})
	}
}

func (c *Change) compareParts(source *artifact, area string, before, after []part) {
	for _, p := range overlay(before, after) {
		old, onTarget := findPart(before, p.name)
		_, inSource := findPart(after, p.name)
		d := Detail{Area: area, Status: Changed, name: p.name, before: old.data, after: p.data, template: p.template, values: source.values}
		switch {
		case !inSource:
			d.Status, d.after = OnlyOnTarget, nil
		case old.lost:
			d.Status, d.Field = Added, lostByServer
		case area == areaScript && processxml.SameScript(string(old.data), string(p.data)):
			continue
		case !onTarget:
			d.Status = Added
		case area == areaFile && sameFile(old.data, p.data):
			continue
		}
		d.Item = source.label(p, area == areaScript)
		c.Details = append(c.Details, d)
	}
}

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// unixText gives text LF line ends, whatever its encoding, and leaves binary data alone.
func unixText(data []byte) []byte {
	if bytes.IndexByte(data, '\r') < 0 || isBinary(data) {
		return data
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}

// sameFile ignores the line ends that Git changes on checkout.
func sameFile(a, b []byte) bool { return bytes.Equal(a, b) || bytes.Equal(unixText(a), unixText(b)) }

func withoutBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

// printable writes the bytes that are not UTF-8 as \xNN, since a form's declared charset cannot be trusted.
func printable(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	var text strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&text, `\x%02X`, data[0])
		} else {
			text.WriteRune(r)
		}
		data = data[size:]
	}
	return text.String()
}

// withDiffs fills in the unified diff of each script and text file.
func (c Change) withDiffs(target, source string) Change {
	for i := range c.Details {
		d := &c.Details[i]
		if isBinary(d.before) || isBinary(d.after) {
			continue
		}
		before, after := printable(d.values.masked(unixText(d.before), d.template)), printable(d.values.masked(unixText(d.after), d.template))
		if d.Area == areaScript {
			before, after = processxml.NormalizeScript(before), processxml.NormalizeScript(after)
		}
		d.Diff = udiff.Unified(target+"/"+d.Item, source+"/"+d.Item, before, after)
	}
	return c
}
