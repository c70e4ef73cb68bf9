package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/go-fluig/go-fluig/internal/js"
)

// Use is a place that names something.
type Use struct {
	Kind Kind   `json:"kind"` // of the artifact that has the use
	ID   string `json:"id"`
	File string `json:"file"`
	Line int    `json:"line"`
	// As is what the name stands for there. It is blank in text whose meaning is not known.
	As Kind `json:"as,omitempty"`
	// How is the API method, or a word such as assignment, condition, zoom, subprocess, job or text.
	How  string `json:"how"`
	Text string `json:"text"`
}

// maxExcerpt keeps the one line of a minified library short.
const maxExcerpt = 160

// Uses finds every place that names something, in any letter case. If kind is not blank, it
// leaves out the places where the name is known to be of another kind.
func (x *Index) Uses(name string, kind Kind) []Use {
	uses := eachUnit(x, func(u *unit) (uses []Use) {
		add := func(d use) {
			// The name of a form is that of its dataset.
			fits := kind == "" || d.kind == "" || d.kind == kind || kind == Form && d.kind == Dataset
			if !fits || !strings.EqualFold(d.name, name) {
				return
			}
			at := d.at()
			text := strings.Join(strings.Fields(strings.ToValidUTF8(cmp.Or(d.text, at.text), "?")), " ")
			if at.label != "" {
				text = at.label + ": " + text
			}
			uses = append(uses, Use{u.Kind, u.ID, at.file, at.line, d.kind, d.how, fmt.Sprintf("%.*s", maxExcerpt, text)})
		}
		if u.Kind == Process {
			add(use{Form, u.Form, "form of the process", "process " + u.ID, func() place { return place{file: u.Diagram.File, line: 1} }})
		}
		if u.Definition != nil {
			u.diagramUses(add)
			u.otherRequirements(name, uses, add)
		}
		for _, s := range u.scripts {
			s.uses(add)
		}
		for _, s := range u.broken {
			if s.condition == nil {
				textUses(s.Source, name, add)
			} else if strings.Contains(strings.ToLower(s.Text), strings.ToLower(name)) {
				add(use{"", name, "condition", s.Text, func() place { return s.atOffset(0) }})
			}
		}
		for i := range u.Files {
			textUses(&u.Files[i], name, add)
		}
		return uses
	})
	slices.SortStableFunc(uses, func(a, b Use) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return slices.Compact(uses)
}

// otherRequirements adds what a definition names outside its states and conditions, which is who may see attachments.
func (u *unit) otherRequirements(name string, found []Use, add func(use)) {
	r := u.Definition.Requirements()
	for i, names := range [][]string{r.Groups, r.Roles, r.Users, r.Mechanisms} {
		kind := []Kind{Group, Role, User, Mechanism}[i]
		if sameButForCase(name, names) != "" && !slices.ContainsFunc(found, func(other Use) bool { return other.As == kind }) {
			add(use{kind, name, "attachment permission", name, func() place { return u.atState(0) }})
		}
	}
}

// uses visits the names that the script gives to Fluig's API, and then all its other strings.
func (s *script) uses(visit func(use)) {
	known := map[ast.Expression]bool{}
	for _, r := range s.references() {
		js.Walk(r.argument, func(n ast.Node) bool {
			if literal, ok := n.(*ast.StringLiteral); ok {
				known[literal] = true
			}
			return true
		})
		if s.condition == nil { // those of conditions are among the diagram's
			visit(use{r.kind, r.name, r.method, "", func() place { return s.at(r.argument) }})
		}
	}
	for _, n := range s.scopes.Nodes {
		literal, ok := n.Node.(*ast.StringLiteral)
		if !ok || known[literal] {
			continue
		}
		d := use{name: literal.Value.String(), how: "text", at: func() place { return s.at(literal) }}
		if code, ok := strings.CutPrefix(d.name, "Pool:Group:"); ok {
			d.kind, d.name, d.how = Group, code, "pool"
		} else if code, ok := strings.CutPrefix(d.name, "Pool:Role:"); ok {
			d.kind, d.name, d.how = Role, code, "pool"
		} else if field, _, ok := strings.Cut(d.name, "___"); ok {
			d.kind, d.name = Field, field
		}
		visit(d)
	}
}

// textUses finds a name in a page or a browser script, where it stands alone in quotes or as "#name".
func textUses(file *Source, name string, visit func(use)) {
	if strings.IndexByte(file.Text, 0) >= 0 || strings.HasSuffix(strings.ToLower(file.Name), ".css") {
		return
	}
	text, wanted := lowerASCII(file.Text), lowerASCII(name)
	var lines js.Lines
	for offset := 0; ; offset += len(wanted) {
		next := strings.Index(text[offset:], wanted)
		if next < 0 {
			return
		}
		offset += next
		before, after := text[max(0, offset-40):offset], text[offset+len(wanted):]
		opened := strings.TrimRight(strings.TrimSuffix(before, "_"), "\"'`#")
		isClosed := after != "" && strings.ContainsRune("\"'`\\", rune(after[0])) || strings.HasPrefix(after, "___")
		isPool := strings.HasSuffix(before, "pool:group:") || strings.HasSuffix(before, "pool:role:")
		if !isClosed || !isPool && len(opened) == len(strings.TrimSuffix(before, "_")) {
			continue
		}
		if lines == nil {
			lines = js.LinesOf(file.Text)
		}
		start := offset
		d := use{name: name, how: "text", at: func() place { return placeIn(file, lines, start) }}
		switch key := strings.TrimRight(opened, " \t\r\n\"':=("); {
		case strings.HasSuffix(key, "datasetid"):
			d.kind, d.how = Dataset, "zoom"
		case strings.HasSuffix(key, "getdataset"):
			d.kind, d.how = Dataset, "DatasetFactory.getDataset"
		case strings.HasSuffix(key, " name") && isPage(file.Name):
			d.kind, d.how = Field, "control"
		case strings.HasSuffix(key, " dataset") && isPage(file.Name):
			d.kind, d.how = Dataset, "select"
		}
		if len(d.at().text) > maxExcerpt {
			d.text = file.Text[max(lines[lines.At(start)-1], start-maxExcerpt/2):min(len(text), start+maxExcerpt/2)]
		}
		visit(d)
	}
}

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}
