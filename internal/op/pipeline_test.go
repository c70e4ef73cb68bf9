package op_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/op"
)

type row struct {
	Name string `json:"name" alias:"nome"`
}

type input struct {
	ID     op.ID             `json:"id,omitempty" arg:"id"`
	Count  int64             `json:"count,omitempty" min:"0"`
	Size   float64           `json:"size,omitempty" max:"9"`
	Kind   string            `json:"kind,omitempty" enum:"small,large" default:"small"`
	Text   string            `json:"text,omitempty"`
	Rows   []row             `json:"rows,omitempty"`
	Fields map[string]string `json:"fields,omitempty"`
	Upload string            `json:"upload,omitempty" path:"read"`
	Secret bool              `json:"secret,omitempty" tool:"-"`
}

func define(spec op.Spec, handle func(*op.Call, input) (any, error)) *op.Op {
	spec.Tool, spec.Command = "fluig_thing", "thing"
	return op.Define(spec, func(_ context.Context, c *op.Call, in input) (any, error) { return handle(c, in) })
}

func echo(_ *op.Call, in input) (any, error) { return in, nil }

// newRunner has environments that nothing listens on, and a credential command that would fail.
func newRunner(t *testing.T) *op.Runner {
	files, err := sandbox.New(t.TempDir(), "")
	testkit.NoError(t, err)
	variables := map[string]string{"FLUIG_STATE_DIR": t.TempDir(),
		"FLUIG_HOST": "http://teste.invalid", "FLUIG_USER": "ana", "FLUIG_PASS_CMD": "no-such-program",
		"FLUIG_HOST_PROD": "http://prod.invalid", "FLUIG_USER_PROD": "ana", "FLUIG_PASS_PROD": "hunter2-prod"}
	return &op.Runner{Files: files, Getenv: func(name string) string { return variables[name] }}
}

func answer(t *testing.T, r *op.Runner, o *op.Op, args string) (string, error) {
	reply, err := r.Answer(t.Context(), &op.Request{Op: o, Channel: op.Stdio, Caller: "agent"}, []byte(args))
	if !json.Valid(reply) || op.Length(string(reply)) > 40_000 {
		t.Fatalf("the reply has %d characters: %.200s", op.Length(string(reply)), reply)
	}
	return string(reply), err
}

func TestArguments(t *testing.T) {
	o := define(op.Spec{Env: op.EnvNone}, echo)
	for args, want := range map[string]string{
		`{"id":"007","count":9007199254740993,"kind":"LARGE","text":1.50}`:       `{"id":7,"count":9007199254740993,"kind":"large","text":"1.50"}`,
		`{"id":7.0,"text":null,"rows":[{"nome":"a"}],"fields":{"n":1,"b":true}}`: `{"id":7,"kind":"small","rows":[{"name":"a"}],"fields":{"b":"true","n":"1"}}`,
		`{"COUNT":1}`:                `unknown argument \"COUNT\"`,
		`{"secret":true}`:            `unknown argument \"secret\"`,
		`{"count":"1.000"}`:          "whole number in plain digits",
		`{"count":-1}`:               "at least 0",
		`{"size":10}`:                "at most 9",
		`{"size":"NaN"}`:             "must be a number",
		`{"id":-1}`:                  "positive id",
		`{"kind":"huge"}`:            "use one of small, large",
		`{"text":[1]}`:               "text must be text",
		`{"rows":"a"}`:               "rows[0] must be an object",
		`{"rows":[{"name":"a"},{}]}`: "rows[1].name is required",
		`{"rows":{"name":"a"},"fields":"{\"n\":1}"}`:                                           `{"kind":"small","rows":[{"name":"a"}],"fields":{"n":"1"}}`,
		`{"rows":" [{\"name\":\"a\"}]"}`:                                                       `{"kind":"small","rows":[{"name":"a"}]}`,
		`{"id":0,"count":"","kind":"","text":"","rows":[{"name":""}],"fields":{},"upload":""}`: `{"kind":"small"}`,
		`{"rows":[{"name":"a","nome":"b"}]}`:                                                   "given twice",
		`{"fields":{"a":null}}`:                                                                "clears a field",
		`[1]`:                                                                                  "not a JSON object",
		`{} {}`:                                                                                "text follows",
	} {
		if got, err := answer(t, newRunner(t), o, args); !strings.Contains(got, want) || (err == nil) != strings.HasPrefix(want, "{") {
			t.Errorf("%s gave %s, want %s", args, got, want)
		}
	}
}

func TestGuardsStopACallBeforeItsHandler(t *testing.T) {
	r := newRunner(t)
	testkit.NoError(t, r.Files.WriteFile("cut.js", []byte(strings.Repeat("x", 256<<10-5)+op.Marker)))
	o := define(op.Spec{Writes: op.ConfirmInProduction}, func(*op.Call, input) (any, error) { return nil, errors.New("the handler ran") })
	for args, code := range map[string]fluig.Code{
		`{}`:                                     fluig.ErrInvalid,
		`{"env":"demo"}`:                         fluig.ErrInvalid,
		`{"env":"qa"}`:                           fluig.ErrConfig,
		`{"env":"prod"}`:                         op.ErrUnconfirmed,
		`{"env":"prod","confirm":"true"}`:        fluig.ErrInvalid,
		`{"env":"prod","CONFIRM":true}`:          fluig.ErrInvalid,
		`{"env":"teste","upload":"../x"}`:        sandbox.ErrOutside,
		`{"env":"teste","upload":"cut.js"}`:      op.ErrTruncated,
		`{"env":"teste","text":"[… cortado: 1"}`: op.ErrTruncated,
		`{"env":"teste","rows":[{"name":"/* …truncado (1"}]}`: op.ErrTruncated,
	} {
		if _, err := answer(t, r, o, args); fluig.CodeOf(err) != code {
			t.Errorf("%s gave %v, want %s", args, err, code)
		}
	}
}

func TestReadsAndDryRunsCannotWrite(t *testing.T) {
	write := func(c *op.Call, _ input) (any, error) {
		return nil, c.Client.JSON(t.Context(), fluig.Request{Effect: fluig.Write, Path: "/unannounced"}, nil)
	}
	_, err := answer(t, newRunner(t), define(op.Spec{}, write), `{"env":"teste"}`)
	testkit.WantError(t, err, fluig.ErrReadOnly)
	_, err = answer(t, newRunner(t), define(op.Spec{Writes: op.ConfirmAlways}, write), `{"env":"teste","dryRun":true,"confirm":true}`)
	testkit.WantError(t, err, fluig.ErrReadOnly)
}

func TestCrashIsAnErrorAndAnAuditLine(t *testing.T) {
	var audit bytes.Buffer
	r := newRunner(t)
	r.Audit = &audit
	reply, err := answer(t, r, define(op.Spec{}, func(*op.Call, input) (any, error) { panic("hunter2-prod leaked") }), `{"env":"prod","text":"private"}`)
	testkit.WantError(t, err, op.ErrInternal, "crashed: *** leaked")
	var line map[string]any
	testkit.NoError(t, json.Unmarshal(audit.Bytes(), &line))
	if got := fmt.Sprintln(slices.Sorted(maps.Keys(line)), line["env"], line["code"], line["caller"]); strings.Contains(reply, "goroutine") ||
		got != "[caller channel code durationMs env operation requestId time] prod INTERNAL agent\n" {
		t.Errorf("the reply is %s, the audit line %s", reply, &audit)
	}
}

func TestCrashOnAnotherGoroutineIsAnError(t *testing.T) {
	reply, err := answer(t, newRunner(t), define(op.Spec{}, func(*op.Call, input) (any, error) {
		parallel.Each(2, 4, func(int) { panic("hunter2-prod leaked") })
		return "done", nil
	}), `{"env":"prod"}`)
	testkit.WantError(t, err, op.ErrInternal, "crashed: *** leaked")
	if strings.Contains(reply, "goroutine") {
		t.Errorf("the reply has a stack: %s", reply)
	}
}

func numbers(n int, last error) *output.Rows {
	return &output.Rows{Columns: func() []string { return []string{"n"} }, All: func(yield func([]jsontext.Value, error) bool) {
		for i := range n {
			if !yield([]jsontext.Value{fmt.Append(nil, i)}, nil) {
				return
			}
		}
		if last != nil {
			yield(nil, last)
		}
	}}
}

func TestLongRepliesSayWhatIsMissing(t *testing.T) {
	for name, result := range map[string]any{
		"rows":   numbers(50_000, nil),
		"list":   map[string]any{"items": slices.Repeat([]string{"some item"}, 50_000), "total": 50_000},
		"text":   map[string]any{"text": strings.Repeat("\"😀\n", 50_000), "total": 50_000},
		"object": map[string]any{"tree": map[string]string{"leaf": strings.Repeat("\x01", 50_000)}, "total": 50_000},
	} {
		got, err := answer(t, newRunner(t), define(op.Spec{Env: op.EnvNone}, func(*op.Call, input) (any, error) { return result, nil }), `{}`)
		if err != nil || !strings.Contains(got, op.Marker) || !strings.Contains(got, `"truncated":true`) || !strings.Contains(got, `"total":50000`) {
			t.Errorf("%s: %v, ending in %s", name, err, got[len(got)-300:])
		}
	}
}

func TestRowsGoToAFileWholeOrNotAtAll(t *testing.T) {
	r := newRunner(t)
	rows := func(last error) *op.Op {
		return define(op.Spec{Env: op.EnvNone, List: "values"}, func(*op.Call, input) (any, error) { return numbers(50_000, last), nil })
	}
	cut := fluig.Errorf(fluig.ErrNetwork, "cut: %w", io.ErrUnexpectedEOF)
	for _, args := range []string{`{}`, `{"destino":"n.csv"}`} {
		_, err := answer(t, r, rows(cut), args)
		testkit.WantError(t, err, fluig.ErrNetwork)
	}
	if entries, _ := os.ReadDir(r.Files.Root()); len(entries) > 0 {
		t.Errorf("left %v", entries)
	}
	_, err := answer(t, r, rows(nil), `{"destino":"n.csv"}`)
	testkit.NoError(t, err)
	if file, _ := r.Files.ReadFile("n.csv"); bytes.Count(file, []byte("\n")) != 50_001 {
		t.Errorf("the file has %d lines", bytes.Count(file, []byte("\n")))
	}
}

func TestCut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, limit := rapid.StringOf(rapid.RuneFrom([]rune("aç😀"))).Draw(t, "text"), rapid.IntRange(0, 20).Draw(t, "limit")
		got, cut := op.Cut(text, limit)
		kept, _, _ := strings.Cut(got, "\n\n"+op.Marker)
		if cut != (op.Length(text) > limit) || !strings.HasPrefix(text, kept) || op.Length(kept) > limit || (cut && op.Length(kept) < limit-1) ||
			cut != (op.CheckWhole("text", got) != nil) {
			t.Fatalf("got %q, %v", got, cut)
		}
	})
}

func TestAYesHoldsOnlyForWhatWasShown(t *testing.T) {
	for _, ownDryRun := range []bool{false, true} {
		for meanwhile, want := range map[string]fluig.Code{"old": "", "theirs": fluig.ErrConflict} {
			server := "old"
			o := define(op.Spec{Writes: op.ConfirmAlways, OwnDryRun: ownDryRun}, func(c *op.Call, _ input) (any, error) {
				if !c.DryRun {
					server = "ours"
				} else if !ownDryRun {
					return nil, c.Client.Propose(t.Context(), fluig.Change{Action: "update", Kind: "thing", Before: server, After: "ours"})
				}
				return server, nil
			})
			err := newRunner(t).Run(t.Context(), &op.Request{Op: o, Channel: op.CLI, Args: op.Args{"env": "teste"},
				Approve: func(context.Context, string, any) error { server = meanwhile; return nil },
				Deliver: func(any) error { return nil }})
			if fluig.CodeOf(err) != want || (server == "ours") != (want == "") {
				t.Errorf("with %q on the server after the question, it holds %q: %v", meanwhile, server, err)
			}
		}
	}
}
