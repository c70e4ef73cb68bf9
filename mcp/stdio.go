package mcp

import (
	"context"
	"crypto/rand"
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
type drainingTransport struct{ sdk.Transport }

func (t drainingTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	return &drainingConnection{Connection: connection, open: map[jsonrpc.ID]chan struct{}{}}, err
}

type drainingConnection struct {
	sdk.Connection
	mu   sync.Mutex
	open map[jsonrpc.ID]chan struct{} // closed by the answer
}

func (c *drainingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() && call.Method != "subscriptions/listen" {
		c.mu.Lock()
		c.open[call.ID] = make(chan struct{})
		c.mu.Unlock()
	}
	if errors.Is(err, io.EOF) {
		c.drain()
	}
	return message, err
}

func (c *drainingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if answer, ok := message.(*jsonrpc.Response); ok {
		c.mu.Lock()
		defer c.mu.Unlock()
		if answered := c.open[answer.ID]; answered != nil {
			close(answered)
			delete(c.open, answer.ID)
		}
	}
	return err
}

func (c *drainingConnection) drain() {
	c.mu.Lock()
	open := slices.Collect(maps.Values(c.open))
	c.mu.Unlock()
	limit := time.After(30 * time.Second)
	for _, answered := range open {
		select {
		case <-answered:
		case <-limit:
			return
		}
	}
}
