package check

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/go-fluig/go-fluig/internal/base/spelling"
	"github.com/go-fluig/go-fluig/internal/js"
)

var undefinedFunction = &Rule{
	Name: "undefined-function", Level: Warning, Strict: true,
	Finds: "A call to a function that neither Fluig nor any script of the same dataset, form or process defines.",
	Why:   "The call throws a ReferenceError. Server scripts cannot see browser scripts or other datasets.",
	Fix:   "Correct the name, or copy the function into one of the scripts.",
	run: func(u *unit, found report) {
		// Real global events call each other's functions.
		if u.Kind == Event || !u.whole() || u.hasHiddenNames() {
			return
		}
		for _, s := range u.scripts {
			for _, c := range s.calls {
				if c.object != nil || !s.callsGlobal(c.node.Node, c.name) || slices.Contains(globalFunctions, c.name) ||
					!s.runs(c.node) || s.testsType(s.scopes.Globals[c.name]) || inWith(c.node) || u.index.isBuilt() {
					continue
				}
				known := slices.Concat(slices.Sorted(maps.Keys(u.globals)), globalFunctions)
				found(s.atName(c), "no script of this %s defines %s, so the call throws a ReferenceError; %s",
					u.Kind, c.name, suggestion(c.name, known, "define it, or remove the call"))
			}
		}
	},
}

// hasHiddenNames reports whether the scripts may get globals that their text does not declare.
func (u *unit) hasHiddenNames() bool {
	return u.mentions("eval", "load", "importClass", "importPackage", "JavaImporter")
}

// hasBuildStep looks for a comment that a build replaces with another script, such as "//= include lib.js".
func hasBuildStep(artifacts []*Artifact) bool {
	include := regexp.MustCompile(`/[*/] *(\$\$|[=@#]) *(include|require|import)? *["']?\S+\.js["'\s$*]`)
	return slices.ContainsFunc(artifacts, func(a *Artifact) bool {
		return slices.ContainsFunc(a.Scripts, func(s Source) bool { return strings.Contains(s.Text, ".js") && include.MatchString(s.Text) })
	})
}

func inWith(n *js.Node) bool {
	for ; n != nil; n = n.Parent {
		if is[*ast.WithStatement](n.Node) {
			return true
		}
	}
	return false
}

var datasetCase = &Rule{
	Name: "dataset-case", Level: Warning,
	Finds: "A dataset name that differs from one in the project only by letter case.",
	Why:   "Whether the dataset is found depends on the server's database.",
	Fix:   "Spell it as the dataset does.",
	run: eachScript(func(s *script, found report) {
		for _, r := range s.references() {
			if r.kind != Dataset {
				continue
			}
			if ids := s.unit.index.datasets[strings.ToLower(r.name)]; len(ids) > 0 && !slices.Contains(ids, r.name) {
				found(s.at(r.argument), "the dataset is spelled %s, and some servers will not find %q; use the same letter case", ids[0], r.name)
			}
		}
	}),
}

var eventName = &Rule{
	Name: "event-name", Level: Warning,
	Finds: "A script whose name is almost that of an event, such as `validateform.js`.",
	Why:   "The server may never run it.",
	Fix:   "Rename the file.",
	run: eachScript(func(s *script, found report) {
		u := s.unit
		if s.condition != nil || u.isEntry(s.Name) {
			return
		}
		events := eventsOf(u.Kind)
		if number := s.Name[len(strings.TrimRight(s.Name, "0123456789")):]; u.Kind == Process && number != "" {
			events = append(slices.Clone(events), "servicetask"+number)
		}
		meant := spelling.Nearest(s.Name, events)
		// Beside the right one, it is only a spare copy.
		if meant != "" && spelling.Distance(s.Name, meant) <= 2 && !slices.ContainsFunc(u.Scripts, func(other Source) bool { return other.Name == meant }) {
			found(s.atOffset(0), "%s is not the name of an event, so the server may never run it; rename it to %s", s.Name, meant)
		}
	}),
}

var eventNoFunction = &Rule{
	Name: "event-no-function", Level: Warning,
	Finds: "The script of a form or process event, when no script defines the function of that name.",
	Why:   "The server has nothing to call, so the event does nothing.",
	Fix:   "Give the function the name of the event.",
	run: eachScript(func(s *script, found report) {
		u := s.unit
		if eventsOf(u.Kind) == nil || !u.isEntry(s.Name) || u.declares(s.Name) || !u.whole() && !u.Partial {
			return
		}
		// A script with no function at all was commented out on purpose.
		if functions := s.functions(); len(functions) > 0 {
			found(s.atOffset(0), "the server calls %s, which this script does not declare; %s", s.Name, renameAdvice(s.Name, functions))
		}
	}),
}

var entryPoint = &Rule{
	Name: "entry-point", Level: Warning,
	Finds: "A dataset without `createDataset` or `onSync`, a mechanism without `resolve`, or a global event without its function.",
	Why:   "The server has nothing to call.",
	Fix:   "Give the function that name.",
	run: eachScript(func(s *script, found report) {
		u := s.unit
		wanted := map[Kind]string{Dataset: "createDataset", Mechanism: "resolve", Event: u.ID}[u.Kind]
		if wanted != "" && !u.declares(wanted) && (u.Kind != Dataset || !u.declares("onSync")) {
			found(s.atOffset(0), "the server calls %s, which this script does not declare; %s", wanted, renameAdvice(wanted, s.functions()))
		}
	}),
}

// functions lists those that the script declares at its top level.
func (s *script) functions() (names []string) {
	for name, v := range s.scopes.Globals {
		if v.Kind == "function" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func renameAdvice(wanted string, functions []string) string {
	if nearest := spelling.Nearest(wanted, functions); nearest != "" && !slices.Contains(slices.Concat(formEvents, processEvents), nearest) {
		return "rename the function " + nearest
	}
	return "add the function"
}
