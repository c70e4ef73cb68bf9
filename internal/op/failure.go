package op

import (
	"cmp"
	"errors"

	"github.com/go-fluig/go-fluig/fluig"
)

// Failure is an error as frontends show it.
type Failure struct {
	Code    fluig.Code `json:"code"`
	Message string     `json:"message"`
	Hint    string     `json:"hint,omitempty"`
	Status  int        `json:"status,omitempty"` // the server's HTTP status
}

// FailureOf describes err, with the outermost hint in its chain.
func FailureOf(err error) Failure {
	f := Failure{Code: cmp.Or(fluig.CodeOf(err), ErrInternal), Message: err.Error(), Status: fluig.StatusOf(err)}
	for e, ok := errors.AsType[*fluig.Error](err); ok && f.Hint == ""; e, ok = errors.AsType[*fluig.Error](e.Err) {
		f.Hint = e.Hint
	}
	return f
}
