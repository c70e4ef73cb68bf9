package catalog_test

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/op"
)

const exitRefused = 5

func TestEveryOperationHasACase(t *testing.T) {
	for _, o := range catalog.All() {
		if _, ok := allCases[o.Tool]; !ok {
			t.Errorf("%s has no case", o.Tool)
		}
	}
	for name := range allCases {
		if opOf(name) == nil {
			t.Errorf("the case %s names no operation", name)
		}
	}
}

func TestCall(t *testing.T) {
	eachCase(t, anyCase, func(t *testing.T, name string) {
		user := start(t, name)
		got := user.Want(0, user.commandLine(user.confirmed())...)
		var result any = got.Stdout
		if json.Valid([]byte(got.Stdout)) {
			result = json.RawMessage(got.Stdout)
		}
		user.Golden(t, strings.ReplaceAll(strings.TrimPrefix(name, "fluig_"), "/", "."), result)
		if wrote := len(user.writes()) > 0; wrote != writeCase(user.op, user.opCase) {
			t.Fatalf("the command's writes were %q", user.writes())
		}
		if !user.isTool() || len(user.Flags) > 0 && strings.Contains(name, "/") {
			return
		}
		agent := start(t, name)
		if reply := agent.call(agent.confirmed()); reply.Code != "" {
			t.Fatalf("the tool failed: %s", reply.Text)
		}
		if !slices.Equal(agent.writes(), user.writes()) {
			t.Errorf("the tool wrote %q, the command %q", agent.writes(), user.writes())
		}
	})
}

func TestWriteGuards(t *testing.T) {
	eachCase(t, writeCase, func(t *testing.T, name string) {
		x := start(t, name)
		guarded := []string{"prod"}
		if x.op.Writes != op.ConfirmInProduction {
			guarded = append(guarded, "teste")
		}
		x.wantRefusal("READ_ONLY", x.confirmed(), "--read-only")
		for _, env := range guarded {
			x.wantRefusal("CONFIRMATION_REQUIRED", x.arguments(env))
		}
		if sent := x.requests(); len(sent) > 0 {
			t.Fatalf("refused calls sent %v", sent)
		}

		plans := []string{x.Want(0, x.commandLine(x.arguments("prod", "dryRun"))...).Stdout}
		if x.isTool() {
			plans = append(plans, x.call(x.arguments("prod", "dryRun", "confirm")).Text)
		}
		if x.isTool() && x.op.Writes == op.ConfirmOrPreview {
			plans = append(plans, x.call(x.arguments("teste")).Text)
		}
		for _, plan := range plans {
			var got struct {
				DryRun bool
				Action string
			}
			if json.Unmarshal([]byte(plan), &got) != nil || !got.DryRun || got.Action == "none" {
				t.Errorf("the dry run shows no change: %s", plan)
			}
		}
		if writes := x.writes(); len(writes) > 0 || x.server().Snapshot() != x.before {
			t.Fatalf("a dry run changed the server: %q", writes)
		}

		if x.op.Writes == op.ConfirmInProduction {
			x.Want(0, x.commandLine(x.arguments("teste"))...)
		}
	})
}

// The gate compares the dry run that the person saw with a second one, so each must repeat itself.
func TestHumanGate(t *testing.T) {
	eachCase(t, func(o *op.Op, c opCase) bool { return writeCase(o, c) && o.Exposure != op.ShellOnly && c.Flags == nil }, func(t *testing.T, name string) {
		x := start(t, name)
		x.Setenv("FLUIG_PRODUCTION", "1")
		var shown []string
		agent := x.AgentWith(&sdk.ClientOptions{ElicitationHandler: func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			shown = append(append(shown, req.Params.Message), x.writes()...)
			return &sdk.ElicitResult{Action: "accept", Content: op.Args{"confirm": true}}, nil
		}}, "--ask-human", "--toolsets", x.op.Toolset)
		if reply := agent.Call(x.op.Tool, x.forAgent(x.confirmed())); reply.Code != "" || len(shown) != 1 || len(x.writes()) == 0 {
			t.Errorf("the questions and the writes before them were %q, and the reply %s", shown, reply.Text)
		}
	})
}

func (x *trial) wantRefusal(code string, args op.Args, flags ...string) {
	x.t.Helper()
	if got := x.Want(exitRefused, x.commandLine(args, flags...)...); !strings.Contains(got.Stderr, code) {
		x.t.Errorf("the command said %q, want %s", got.Stderr, code)
	}
	if !x.isTool() || code == "CONFIRMATION_REQUIRED" && x.op.Writes == op.ConfirmOrPreview {
		return
	}
	if reply := x.call(args, flags...); reply.Code != code {
		x.t.Errorf("the tool said %s, want %s", reply.Text, code)
	}
}
