package explore

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
)

// code writes a value as JavaScript.
func code(value any) string {
	data, _ := json.Marshal(value) // these values always encode
	return string(data)
}

// Tests writes the paths that were found as a test file. It is empty if none was.
func (r Result) Tests() string {
	var text strings.Builder
	for _, end := range r.paths {
		isPartOfAnother := slices.ContainsFunc(r.paths, func(other *situation) bool {
			for s := other.before; s != nil; s = s.before {
				if s == end {
					return true
				}
			}
			return false
		})
		if !isPartOfAnother {
			text.WriteString("\n" + r.test(end))
		}
	}
	if text.Len() == 0 {
		return ""
	}
	return "// fluig test --explore found these paths. They show what the process does, which may not be what it should do.\n" +
		"// Give them real names and values, and replace stub.anything with stubs of your own.\n" + text.String()
}

func (r Result) test(end *situation) string {
	path := kit.Map(end.request.Activities, func(a *workflow.Activity) int { return a.State })
	name := fmt.Sprintf("%s reaches %s through %s", r.ID, world.Label(r.process.Version.Model(), path[len(path)-1]), strings.Trim(fmt.Sprint(path), "[]"))
	lines := []string{fmt.Sprintf("test(%s, function () {", code(name))}
	for i, a := range end.actions {
		if i == 0 || a.code() != end.actions[i-1].code() {
			lines = append(lines, "\tstub.anything("+a.code()+");")
		}
		switch {
		case i == 0:
			lines = append(lines, fmt.Sprintf("\tvar request = start(%s, %s);", code(r.ID), stepCode(a.Step)))
		case a.isWait:
			lines = append(lines, fmt.Sprintf("\tclock.advance(%s);", code(a.wait.String())))
		default:
			lines = append(lines, fmt.Sprintf("\trequest.move(%s);", stepCode(a.Step)))
		}
	}
	return strings.Join(append(lines, "\texpect(request.path()).toEqual("+strings.ReplaceAll(code(path), ",", ", ")+");", "});\n"), "\n")
}

func (a answers) code() string {
	if !a.Outage && len(a.Datasets) == 0 {
		return ""
	}
	return code(a)
}

func stepCode(s world.Step) string {
	text := "{"
	if s.From != "" {
		text += "from: " + code(s.From) + ", "
	}
	text += "to: " + code(s.To) + ", comment: " + code(s.Comment)
	if len(s.Files) > 0 {
		text += ", files: " + code(s.Files)
	}
	if len(s.Fields) == 0 {
		return text + "}"
	}
	text += ", fields: {\n"
	for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
		text += "\t\t" + code(name) + ": " + code(s.Fields[name]) + ",\n"
	}
	return text + "\t}}"
}
