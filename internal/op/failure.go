package op

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// Failure is an error as frontends show it.
type Failure struct {
	Code    fluig.Code `json:"code"`
	Message string     `json:"message"`
	Hint    string     `json:"hint,omitempty"`
	Status  int        `json:"status,omitempty"` // the server's HTTP status
}

// FailureOf describes err for the command line.
func FailureOf(err error) Failure {
	return Failure{cmp.Or(fluig.CodeOf(err), ErrInternal), err.Error(), hint.Of(err).Shell(), fluig.StatusOf(err)}
}

// Failure describes err with the names that the caller has for arguments and commands.
func (r *Request) Failure(err error) Failure {
	f := FailureOf(err)
	f.Hint = hint.Of(err).Spell(r.spell)
	return f
}

// spell falls back on the command line's name when the caller has none, as for a setting of the server.
func (r *Request) spell(name hint.Name) string {
	switch {
	case !r.byAgent():
		return name.Shell()
	case name.Flag == "":
		return r.spellCommand(name)
	}
	fields := r.Op.ToolFields()
	i := slices.IndexFunc(fields, func(f Field) bool {
		return slices.Contains([]string{f.Flag, f.File, f.Arg}, name.Flag) || (name.Flag == "out" && f.Name == "destino")
	})
	switch {
	case i < 0:
		return name.Shell()
	case fields[i].Kind == Bool:
		return fields[i].Name + ": true"
	}
	return fields[i].Name
}

func (r *Request) spellCommand(name hint.Name) string {
	for _, other := range r.Op.Siblings() {
		if other.Command == name.Command && other.Exposure != ShellOnly {
			return strings.TrimSpace(other.Tool + " " + name.Rest)
		}
	}
	return name.Shell()
}
