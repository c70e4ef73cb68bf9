// Package probe starts or calls an MCP server for a moment, to see whether it works.
package probe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// The handshake of this revision is the one that today's agents use.
const protocolVersion = "2025-11-25"

// The kinds of failure that callers tell apart.
var (
	ErrAuth         = errors.New("authentication is required")
	ErrIncompatible = errors.New("the server speaks no supported version of MCP")
)

// Options bound a probe.
type Options struct {
	Getenv    func(string) string // the caller's variables, of which a server gets only the basic ones
	Timeout   time.Duration
	MaxOutput int64 // bytes of protocol output
}

// Report is what a server said about itself.
type Report struct {
	Server    string   `json:"server,omitempty"`
	Protocol  string   `json:"protocol,omitempty"`
	Tools     []string `json:"tools,omitempty"`
	Prompts   []string `json:"prompts,omitempty"`
	Resources []string `json:"resources,omitempty"`
}

// link is an open way to a server.
type link interface {
	transport() mcp.Transport
	// end releases everything. It returns the server's stderr, and the cause of a failure if it knows better.
	end(failure error) (stderr string, cause error)
}

// Run shakes hands with a server whose references are expanded, and lists what it offers.
// Nothing that it returns is redacted.
func Run(ctx context.Context, def server.Definition, opts Options) (report Report, stderr string, err error) {
	limited, cancel := context.WithTimeout(ctx, opts.Timeout)
	defer cancel()
	output := &budget{limit: opts.MaxOutput, spent: cancel}
	var l link
	if def.URL != "" {
		l = dial(limited, def, output)
	} else if l, err = start(limited, def, opts.Getenv, output); err != nil {
		return report, "", err
	}
	report, err = converse(limited, l.transport())
	timedOut := limited.Err() != nil
	stderr, err = l.end(err)
	switch {
	case err == nil || errors.Is(err, ErrAuth):
	case ctx.Err() != nil:
		err = ctx.Err()
	case output.exceeded():
		err = fmt.Errorf("the server sent more than the cap of %d bytes", opts.MaxOutput)
	case timedOut:
		err = fmt.Errorf("no complete answer within %s", opts.Timeout)
	}
	return report, stderr, err
}

func converse(ctx context.Context, transport mcp.Transport) (Report, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "fluig-mcp-test", Version: "1"}, nil)
	session, err := client.Connect(ctx, transport, &mcp.ClientSessionOptions{ProtocolVersion: protocolVersion})
	if err != nil {
		refusal, _ := errors.AsType[*jsonrpc.Error](err)
		if strings.Contains(strings.ToLower(err.Error()), "unsupported protocol version") || refusal != nil && refusal.Code == jsonrpc.CodeMethodNotFound {
			err = fmt.Errorf("%w: %w", ErrIncompatible, err)
		}
		return Report{}, err
	}
	defer func() { _ = session.Close() }()
	hello := session.InitializeResult()
	report := Report{Protocol: hello.ProtocolVersion}
	if info := hello.ServerInfo; info != nil {
		report.Server = strings.TrimSpace(info.Name + " " + info.Version)
	}
	offers := hello.Capabilities
	if offers == nil {
		return report, nil
	}
	if offers.Tools != nil {
		report.Tools, err = names(session.Tools(ctx, nil), func(t *mcp.Tool) string { return t.Name })
	}
	if offers.Prompts != nil && err == nil {
		report.Prompts, err = names(session.Prompts(ctx, nil), func(p *mcp.Prompt) string { return p.Name })
	}
	if offers.Resources != nil && err == nil {
		report.Resources, err = names(session.Resources(ctx, nil), func(r *mcp.Resource) string { return r.Name })
	}
	return report, err
}

func names[T any](items iter.Seq2[*T, error], name func(*T) string) ([]string, error) {
	var all []string
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		if item != nil {
			all = append(all, name(item))
		}
	}
	slices.Sort(all)
	return all, nil
}

// budget counts what a server sends over all its streams.
type budget struct {
	limit int64
	used  atomic.Int64
	spent func()
}

func (b *budget) exceeded() bool { return b.used.Load() > b.limit }

type meteredReader struct {
	io.ReadCloser
	budget *budget
}

func (m meteredReader) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	if m.budget.used.Add(int64(n)) > m.budget.limit {
		m.budget.spent()
		return 0, io.ErrShortBuffer
	}
	return n, err
}
