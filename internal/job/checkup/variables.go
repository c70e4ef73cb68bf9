package checkup

import (
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/spelling"
	"github.com/go-fluig/go-fluig/internal/base/variables"
)

// knownVariables asks the reader of settings itself, so that no second list can get out of date.
func knownVariables(environ []string) []string {
	known := []string{"FLUIG_SAIDA_DIR", "FLUIG_READONLY_DEMO"}
	for _, env := range append(variables.Environments(environ), "teste", "prod") {
		_, _ = fluig.LoadConfig(env, func(name string) string {
			known = append(known, name)
			return "1" // some are read only when another is set
		})
		_, _ = fluig.LoadConfig(env, func(name string) string {
			known = append(known, name)
			if strings.HasPrefix(name, "FLUIG_COOKIE_CMD") {
				return "1"
			}
			return "" // others only when their own name is unset
		})
	}
	return known
}

// checkVariables adds a line only if some FLUIG_ variable has no effect.
func (e *Exam) checkVariables(environ []string) {
	known := knownVariables(environ)
	var unknown []string
	for _, name := range variables.Names(environ) {
		if slices.Contains(known, name) {
			continue
		}
		if nearest := spelling.Nearest(name, known); nearest != "" && spelling.Distance(name, nearest) <= 2 {
			name += " (did you mean " + nearest + "?)"
		}
		unknown = append(unknown, name)
	}
	if len(unknown) == 0 {
		return
	}
	check := Check{Name: "variables", Status: Warning, Detail: "these have no effect: " + strings.Join(unknown, ", "),
		Fix: "rename or unset them; a suffix counts only if FLUIG_HOST has it too. See docs/configuration.md"}
	if name := variables.MistypedReadOnly(environ); name != "" {
		check.Detail += "; " + name + " looks like FLUIG_READONLY, so writes are refused"
	}
	e.Checks = append(e.Checks, check)
}
