package catalog

import (
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/js"
)

// syntaxGuard belongs in the input of every operation that saves a script. Fluig stores most
// scripts without compiling them, and a broken one then stops every move or save.
type syntaxGuard struct {
	Force bool `json:"force,omitempty" help:"Save despite a syntax error"`
}

func (g syntaxGuard) checkScript(name, code string) error {
	if g.Force {
		return nil
	}
	if _, err := js.Parse(code); err != nil {
		return fluig.Errorf(fluig.ErrInvalid, "%s, %w", name, err).
			WithHint("fix the script or, if Fluig does accept it, repeat with %s", hint.Arg("force"))
	}
	return nil
}

func (g syntaxGuard) check(events ...processxml.Event) error {
	for _, e := range events {
		// A process keeps its translations among its events.
		if err := g.checkScript(e.ID, e.Code); err != nil && !strings.HasSuffix(e.ID, "_LITERALS") {
			return err
		}
	}
	return nil
}

func (g syntaxGuard) checkForm(events []form.Event) error {
	for _, e := range events {
		if err := g.checkScript(e.ID, e.Code); err != nil {
			return err
		}
	}
	return nil
}
