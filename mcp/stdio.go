package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/internal/op"
)

// ServeStdio serves one client until it closes in or ctx ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	server := s.protocolServer(access{channel: op.Stdio, tools: s.Tools, readOnly: s.Runner.ReadOnly, key: []byte(rand.Text())})
	return server.Run(ctx, drainingTransport{&sdk.IOTransport{Reader: io.NopCloser(in), Writer: nopCloser{out}, MaxLineLength: maxMessageSize}})
}

type nopCloser struct{ io.Writer }

func (nopCloser) Close() error { return nil }

// drainingTransport finishes the calls in flight when its input ends. The SDK
// would cancel them, a write included, and answer none of a piped script.
// It also drops the answer to a call that the client cancelled, as the protocol asks.
type drainingTransport struct{ sdk.Transport }

func (t drainingTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	return &drainingConnection{Connection: connection, open: map[jsonrpc.ID]*openCall{}}, err
}

type openCall struct {
	answered  chan struct{} // closed by the answer
	cancelled bool
}

type drainingConnection struct {
	sdk.Connection
	mu   sync.Mutex
	open map[jsonrpc.ID]*openCall
}

func (c *drainingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok {
		c.track(request)
	}
	if errors.Is(err, io.EOF) {
		c.drain()
	}
	return message, err
}

func (c *drainingConnection) track(request *jsonrpc.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if request.IsCall() && request.Method != "subscriptions/listen" {
		c.open[request.ID] = &openCall{answered: make(chan struct{})}
	}
	var params sdk.CancelledParams
	if request.Method == "notifications/cancelled" && json.Unmarshal(request.Params, &params) == nil {
		if id, err := jsonrpc.MakeID(params.RequestID); err == nil && c.open[id] != nil {
			c.open[id].cancelled = true
		}
	}
}

func (c *drainingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	answer, ok := message.(*jsonrpc.Response)
	if !ok {
		return c.Connection.Write(ctx, message)
	}
	c.mu.Lock()
	call := c.open[answer.ID]
	cancelled := call != nil && call.cancelled
	c.mu.Unlock()
	var err error
	if !cancelled {
		err = c.Connection.Write(ctx, message)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if call != nil && c.open[answer.ID] == call {
		close(call.answered)
		delete(c.open, answer.ID)
	}
	return err
}

func (c *drainingConnection) drain() {
	c.mu.Lock()
	open := slices.Collect(maps.Values(c.open))
	c.mu.Unlock()
	limit := time.After(30 * time.Second)
	for _, call := range open {
		select {
		case <-call.answered:
		case <-limit:
			return
		}
	}
}
