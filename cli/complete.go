package cli

import (
	"fmt"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/variables"
)

// asksForEnvironments reports whether a shell wants the values of --env. The parser would only offer flags there.
func asksForEnvironments(args []string) bool {
	return strings.HasSuffix(strings.Join(args, " "), " --env --generate-shell-completion")
}

func (a *app) offerEnvironments(more ...string) {
	fmt.Fprintln(a.Stdout, strings.Join(append(variables.Environments(a.Environ), more...), "\n"))
}
