package op

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/go-fluig/go-fluig/internal/files/output"
)

// advice is shared by the dry runs and the write of one call.
type advice struct {
	found    bool
	warnings []string
}

// Advise adds warnings to the result of a write, and to its dry run. Call it before the write.
// find runs once, even if the call is first shown to a person.
func (c *Call) Advise(find func() []string) {
	if !c.advice.found {
		c.advice.found, c.advice.warnings = true, find()
	}
}

// addTo returns the result with the warnings after its own.
func (a *advice) addTo(result any) any {
	if len(a.warnings) == 0 || result == nil {
		return result
	}
	switch r := result.(type) {
	case Plan:
		r.Warnings = slices.Concat(r.Warnings, a.warnings)
		return r
	case Extended:
		r.Result = a.addTo(r.Result)
		return r
	}
	return advised{result, a.warnings}
}

type advised struct {
	result   any
	warnings []string
}

// MarshalJSON keeps the order of the result's members.
func (a advised) MarshalJSON() ([]byte, error) {
	data, err := Extended{a.result, map[string]any{"warnings": a.warnings}}.MarshalJSON()
	own := Warnings(a.result)
	if err != nil || len(own) == 0 {
		return data, err
	}
	var members struct{ Warnings json.RawMessage }
	if err := json.Unmarshal(data, &members); err != nil {
		return nil, err
	}
	all, err := output.Marshal(slices.Concat(own, a.warnings))
	return bytes.Replace(data, members.Warnings, all, 1), err
}
