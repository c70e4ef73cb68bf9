package catalog

import (
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/op"
)

// Toolsets lists the names that [Select] takes.
func Toolsets() []string {
	var groups []string
	for _, o := range All() {
		if o.Exposure != op.ShellOnly {
			groups = append(groups, o.Toolset)
		}
	}
	slices.Sort(groups)
	return append([]string{"default", "core", "all"}, slices.Compact(groups)...)
}

// Select returns the tools of the named toolsets. A name with a leading "-"
// leaves that set out; with no other name, it is left out of the default.
func Select(toolsets []string) ([]*op.Op, error) {
	var include, exclude []string
	for _, name := range toolsets {
		name, without := strings.CutPrefix(strings.TrimSpace(name), "-")
		switch {
		case !slices.Contains(Toolsets(), name):
			return nil, fluig.Errorf(fluig.ErrInvalid, "unknown toolset %q", name).WithHint("the toolsets are: %s", strings.Join(Toolsets(), ", "))
		case without:
			exclude = append(exclude, name)
		default:
			include = append(include, name)
		}
	}
	if len(include) == 0 {
		include = []string{"default"}
	}
	return slices.DeleteFunc(slices.Clone(All()), func(o *op.Op) bool {
		has := func(toolset string) bool { return inToolset(o, toolset) }
		return o.Exposure == op.ShellOnly || !slices.ContainsFunc(include, has) || slices.ContainsFunc(exclude, has)
	}), nil
}

func inToolset(o *op.Op, toolset string) bool {
	switch toolset {
	case "all":
		return true
	case "default":
		return o.Exposure != op.Extra
	case "core":
		return o.Exposure == op.Core
	}
	return o.Toolset == toolset
}
