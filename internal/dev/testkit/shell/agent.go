package shell

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/cli"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// Agent is a real MCP client of `fluig mcp serve`.
type Agent struct {
	*sdk.ClientSession
	Stderr *Log // the server's

	t testing.TB
}

// Agent starts `fluig mcp serve` with flags, and connects over its standard streams.
func (w *World) Agent(flags ...string) *Agent {
	w.t.Helper()
	return w.AgentWith(nil, flags...)
}

// AgentWith is [World.Agent] for a client with more abilities.
func (w *World) AgentWith(opts *sdk.ClientOptions, flags ...string) *Agent {
	w.t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	sys, stderr := w.System(), &Log{}
	sys.Stdin, sys.Stdout, sys.Stderr = serverIn, serverOut, stderr
	var server sync.WaitGroup
	server.Go(func() {
		cli.Run(context.Background(), append([]string{"mcp", "serve"}, flags...), sys)
		_, _ = serverIn.Close(), serverOut.Close()
	})
	w.t.Cleanup(func() {
		_, _ = clientOut.Close(), clientIn.Close()
		server.Wait()
	})
	return Connect(w.t, &sdk.IOTransport{Reader: clientIn, Writer: clientOut}, opts, stderr)
}

// Connect returns a client of the server behind transport, whose standard error is stderr.
func Connect(t testing.TB, transport sdk.Transport, opts *sdk.ClientOptions, stderr *Log) *Agent {
	t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test-agent", Version: "1"}, opts).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatalf("%v\n%s", err, stderr)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &Agent{session, stderr, t}
}

// Reply is a tool's answer.
type Reply struct {
	Text string // a JSON object
	Code string // of the failure; empty on success
}

// Call calls a tool. Only a protocol error stops the test.
func (a *Agent) Call(tool string, args map[string]any) Reply {
	a.t.Helper()
	result, err := a.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
	testkit.NoError(a.t, err)
	reply := Reply{Text: result.Content[0].(*sdk.TextContent).Text}
	if result.IsError {
		var failure struct{ Code string }
		if json.Unmarshal([]byte(reply.Text), &failure) != nil || failure.Code == "" {
			a.t.Fatalf("%s failed without a code: %s", tool, reply.Text)
		}
		reply.Code = failure.Code
	}
	return reply
}

// JSON calls a tool that must succeed, and decodes its reply into out, unless that is nil.
func (a *Agent) JSON(out any, tool string, args map[string]any) {
	a.t.Helper()
	reply := a.Call(tool, args)
	if reply.Code != "" {
		a.t.Fatalf("%s: %s", tool, reply.Text)
	}
	if out != nil {
		testkit.NoError(a.t, json.Unmarshal([]byte(reply.Text), out))
	}
}

// Log is a buffer that may be read while it is written.
type Log struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *Log) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}
