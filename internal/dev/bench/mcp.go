package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"os/exec"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

func init() {
	register("mcp-start", mcpStart)
	register("mcp-call", mcpCall)
}

// mcpStart times a new server's answer to tools/list against Node starting and doing nothing.
func mcpStart(h *harness) error {
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()

	if h.release == "" {
		return errNoRelease
	}
	tools := map[string]int{}
	listTools := func(binary string) (usage, error) {
		cmd := h.fluig(server.URL, "mcp", "serve")
		cmd.Path = binary
		start := time.Now()
		session, err := startMCP(cmd)
		if err != nil {
			return usage{}, err
		}
		line, err := session.exchange("tools/list", "{}")
		u := usage{wall: time.Since(start), peak: privateMemory(cmd.Process.Pid)}
		if err = errors.Join(err, session.close()); err != nil {
			return u, err
		}
		result, err := decodeResult(line)
		tools[binary] = len(result.Tools)
		return u, err
	}
	results, err := compare(41,
		func() (usage, error) { return measure(exec.Command("node", "-e", "0")) },
		func() (usage, error) { return listTools(h.binary) },
		func() (usage, error) { return listTools(h.release) })
	if err != nil {
		return err
	}
	node, ours, released := results[0], results[1], results[2]
	h.report(figure{
		name:     fmt.Sprintf("MCP start to tools/list (%d tools)", tools[h.binary]),
		measured: versus(ours.wall, node.wall), baseline: "node -e 0 " + brief(node.wall),
		target: "under 1x", met: ours.wall < node.wall,
	})
	h.report(figure{
		name:     fmt.Sprintf("  against the release (%d tools)", tools[h.release]),
		measured: versus(ours.wall, released.wall), baseline: "release " + brief(released.wall),
		target: "no slower", met: ours.wall <= released.wall,
	})
	h.reportMemory("  private memory", ours.peak, "release "+released.peak.String(), 12*mib)
	return nil
}

// mcpCall times a whole tool call: its guards, its request to the stand-in and its audit line.
func mcpCall(h *harness) (err error) {
	server := httptest.NewServer(fluigtest.New())
	defer server.Close()
	session, err := startMCP(h.fluig(server.URL, "mcp", "serve"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.close()) }()

	var calls, pings []time.Duration
	for range 1000 {
		call, err := session.time("tools/call", `{"name":"fluig_dataset_run","arguments":{"env":"teste","name":"colleague","serverLimit":5}}`)
		if err != nil {
			return err
		}
		ping, err := session.time("ping", "{}")
		if err != nil {
			return err
		}
		calls, pings = append(calls, call), append(pings, ping)
	}
	h.report(figure{name: "MCP fluig_dataset_run, median", measured: brief(percentile(calls, 50)), baseline: "MCP ping " + brief(percentile(pings, 50))})
	h.report(figure{name: "  99th percentile", measured: brief(percentile(calls, 99)), baseline: "MCP ping " + brief(percentile(pings, 99))})
	return nil
}

// mcpSession speaks bare JSON-RPC, so that no client library adds to the figures.
type mcpSession struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
	id  int
}

func startMCP(cmd *exec.Cmd) (*mcpSession, error) {
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s := &mcpSession{cmd: cmd, in: in, out: bufio.NewReader(out)}
	_, err := s.time("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`)
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return s, nil
}

func (s *mcpSession) exchange(method, params string) ([]byte, error) {
	s.id++
	fmt.Fprintf(s.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", s.id, method, params)
	line, err := s.out.ReadBytes('\n')
	if err != nil {
		return nil, fmt.Errorf("no answer to %s: %w", method, err)
	}
	return line, nil
}

// time returns how long a successful request took.
func (s *mcpSession) time(method, params string) (time.Duration, error) {
	start := time.Now()
	line, err := s.exchange(method, params)
	took := time.Since(start)
	if err == nil {
		_, err = decodeResult(line)
	}
	return took, err
}

func (s *mcpSession) close() error {
	s.in.Close()
	return s.cmd.Wait()
}

type mcpResult struct {
	IsError bool
	Tools   []struct{}
}

func decodeResult(line []byte) (mcpResult, error) {
	var reply struct{ Result *mcpResult }
	if json.Unmarshal(line, &reply) != nil || reply.Result == nil || reply.Result.IsError {
		return mcpResult{}, fmt.Errorf("the MCP server answered %s", line)
	}
	return *reply.Result, nil
}
