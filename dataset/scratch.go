package dataset

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"unicode/utf16"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

//go:embed scripts/scratch.js
var scratchScript string

// maxScriptInput bounds the JSON of [Script.Input], in bytes.
const maxScriptInput = 2 << 20

// Script is JavaScript for the server to run once.
type Script struct {
	// Source is ES5 that defines run(input, constants), which returns plain data.
	Source string
	// Constants is written into the script, so the server's history keeps it permanently.
	Constants any
	// Input travels with the run and is not stored. Its JSON may be up to 2 MiB.
	Input any
	// Writes declares that the script changes data. It is then never run twice,
	// and a lost answer is [fluig.ErrUnknownOutcome].
	Writes bool
	// Change is proposed once, before anything is sent.
	Change fluig.Change
}

// RunScript saves script as a scratch dataset under a fresh name, runs it, decodes
// what it returns into out, and cleans up even if ctx has ended. It needs the
// right to edit datasets. What the script throws is [fluig.ErrRefused].
//
// The warnings say what could not be cleaned up; see [Service.Sweep].
func (s *Service) RunScript(ctx context.Context, script Script, out any) (warnings []string, err error) {
	input, err := encodeInput(script.Input)
	if err != nil {
		return nil, err
	}
	return s.withScratch(ctx, script, func(d scratch) error { return d.run(ctx, input, script.Writes, out) })
}

// WithScript is [Service.RunScript] for a script that runs many times, on one scratch dataset.
// Until it returns, use may call run with an input in place of script.Input.
func (s *Service) WithScript(ctx context.Context, script Script, use func(run func(ctx context.Context, input, out any) error) error) (warnings []string, err error) {
	return s.withScratch(ctx, script, func(d scratch) error {
		return use(func(ctx context.Context, value, out any) error {
			input, err := encodeInput(value)
			if err != nil {
				return err
			}
			return d.run(ctx, input, script.Writes, out)
		})
	})
}

func encodeInput(value any) ([]byte, error) {
	input, err := json.Marshal(value)
	switch {
	case err != nil:
		return nil, fluig.Errorf(fluig.ErrInvalid, "cannot encode the values: %w", err)
	case len(input) > maxScriptInput:
		return nil, fluig.Errorf(fluig.ErrInvalid, "the values are over %d MiB, too much to send through a dataset", maxScriptInput>>20)
	}
	return input, nil
}

func (s *Service) withScratch(ctx context.Context, script Script, use func(scratch) error) (warnings []string, err error) {
	constants, err := json.Marshal(script.Constants)
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "cannot encode the values: %w", err)
	}
	if err := s.client.Propose(ctx, script.Change); err != nil {
		return nil, err
	}
	company, err := s.client.Company(ctx)
	if err != nil {
		return nil, err
	}
	d := scratch{Service: s.withoutChangeHook(), id: scratchID(s.client.Config().ScratchPrefix), nonce: rand.Text()}
	source := fmt.Sprintf("var NONCE = %q;\nvar CONSTANTS = %s;\n\n%s\n%s", d.nonce, ascii(string(constants)), scratchScript, script.Source)
	switch err = d.write(ctx, createRequest(company, Info{ID: d.id, Description: scratchDescription, Source: source})); {
	case err == nil:
		err = use(d)
	case neverRan(err) || fluig.CodeOf(err) == fluig.ErrRefused:
		return nil, notSaved(err)
	default:
		err = notSaved(err)
	}
	left := d.retire(ctx, d.id)
	if left == nil {
		return nil, err
	}
	warning := fmt.Sprintf("scratch dataset %s may be left on the server (%v); a sweep removes it", d.id, left)
	if failed, ok := errors.AsType[*fluig.Error](err); ok {
		failed.Message += "; also, " + warning
	}
	return []string{warning}, err
}

// withoutChangeHook is for managing scratch datasets, which are not changes that the user asked for.
func (s *Service) withoutChangeHook() *Service { return New(s.client.OnChange(nil)) }

// neverRan reports a request that the server never acted on.
func neverRan(err error) bool {
	switch fluig.CodeOf(err) {
	case fluig.ErrAuth, fluig.ErrLoginBlocked, fluig.ErrForbidden, fluig.ErrBlocked, fluig.ErrNetwork, fluig.ErrUnavailable:
		return true
	}
	return false
}

func notSaved(err error) error {
	cause, ok := errors.AsType[*fluig.Error](err)
	if !ok {
		return err
	}
	failed := *cause
	if failed.Code == fluig.ErrUnknownOutcome { // only the outcome of the save is unknown
		failed.Code, failed.Hint = fluig.ErrNotDone, "it is safe to try again"
		failed.Message = cmp.Or[error](cause.Err, cause).Error()
		if cause.Status >= http.StatusBadRequest {
			failed.Code = cmp.Or(fluig.CodeOf(cause.Err), failed.Code)
		}
	}
	failed.Message = "nothing was run, as saving the scratch dataset failed: " + failed.Message
	return &failed
}

// scratch is the dataset of one call.
type scratch struct {
	*Service
	id, nonce string
}

// run posts, since a GET may be replayed and its nonce logged. The whole answer
// is one cell, which no cap on rows can cut.
func (d scratch) run(ctx context.Context, input []byte, writes bool, out any) error {
	p, err := Query{Post: true, Writes: writes, Constraints: []Constraint{
		{Field: "nonce", Initial: d.nonce},
		{Field: "input", Initial: hex.EncodeToString(input)}, // Fluig blocks values that only look like SQL
	}}.plan(d.id)
	if err != nil {
		return err
	}
	req := p.request(0, 0)
	var reply struct {
		Content struct{ Values []struct{ Answer string } }
	}
	if err := d.client.JSON(ctx, req, &reply); err != nil {
		if writes && !neverRan(err) && fluig.CodeOf(err) != fluig.ErrUnknownOutcome && fluig.StatusOf(err) != http.StatusNotFound {
			return d.client.BadAnswer(req, err) // the server may have failed after the script ended
		}
		return err
	}
	answer := struct {
		Nonce string
		Error *string
		Value any
	}{Value: out}
	if len(reply.Content.Values) != 1 {
		return d.client.BadAnswer(req, fmt.Errorf("scratch dataset %s gave %d rows instead of one", d.id, len(reply.Content.Values)))
	}
	switch err := json.Unmarshal([]byte(reply.Content.Values[0].Answer), &answer); {
	case err != nil:
		return d.client.BadAnswer(req, err)
	case answer.Nonce != d.nonce:
		return d.client.BadAnswer(req, errors.New("it belongs to another call"))
	case answer.Error != nil:
		return fluig.Errorf(fluig.ErrRefused, "the script failed: %s", d.clean(*answer.Error))
	}
	return nil
}

func (s *Service) clean(message string) string { return servertext.Clean(s.client.Redact(message)) }

// ascii escapes the rest of Unicode in JSON, which storage could turn into "?".
func ascii(text string) []byte {
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit <= '~' {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return out
}
