package shell

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/cli"
)

// Listener is a command that serves HTTP until it is stopped.
type Listener struct {
	URL    string // the first line that it printed
	Stderr *Log
	// Stop interrupts the command, and returns its exit status once it has ended.
	Stop func() int

	world *World
}

// Listen starts such a command for the length of the test.
func (w *World) Listen(args ...string) *Listener {
	w.t.Helper()
	ctx, interrupt := context.WithCancel(context.Background())
	printed, stdout := io.Pipe()
	sys, status := w.System(), make(chan int, 1)
	l := &Listener{Stderr: &Log{}, world: w, Stop: sync.OnceValue(func() int {
		interrupt()
		return <-status
	})}
	sys.Stdin, sys.Stdout, sys.Stderr, sys.ClientOptions = strings.NewReader(""), stdout, l.Stderr, nil
	go func() {
		status <- cli.Run(ctx, args, sys)
		_ = stdout.Close()
	}()
	w.t.Cleanup(func() { l.Stop() })
	line, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		w.t.Fatalf("fluig %s ended: %s", strings.Join(args, " "), l.Stderr)
	}
	l.URL = strings.TrimSpace(line)
	return l
}

// Agent connects to `fluig mcp serve --http` with a bearer token.
func (l *Listener) Agent(token string, opts *sdk.ClientOptions) *Agent {
	l.world.t.Helper()
	transport := &http.Transport{}
	l.world.t.Cleanup(transport.CloseIdleConnections)
	return Connect(l.world.t, &sdk.StreamableClientTransport{Endpoint: l.URL, HTTPClient: &http.Client{Transport: bearer{token, transport}}}, opts, l.Stderr)
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(r)
}
