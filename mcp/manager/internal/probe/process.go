package probe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

const (
	// grace is how long a server gets to leave after each request to stop.
	grace     = 250 * time.Millisecond
	maxStderr = 64 << 10
)

// basics are the variables that any program needs. The rest may be credentials meant for others.
const basics = `PATH HOME USER LOGNAME SHELL LANG LC_ALL TERM TMPDIR TZ
	XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_DATA_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS
	APPDATA LOCALAPPDATA COMSPEC HOMEDRIVE HOMEPATH PATHEXT PROGRAMDATA PROGRAMFILES
	SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE WINDIR`

// process is a link to a server that runs as a child.
type process struct {
	cmd           *exec.Cmd
	tree          *tree
	stdin, stdout *os.File
	output        *budget
	stderr        tail
	exited        chan struct{}
	unwatch       func()
}

func start(ctx context.Context, def server.Definition, getenv func(string) string, output *budget) (*process, error) {
	p := &process{cmd: exec.Command(def.Command, def.Args...), output: output, exited: make(chan struct{})}
	p.cmd.Dir, p.cmd.Env, p.cmd.Stderr, p.cmd.WaitDelay = def.Dir, childEnviron(getenv, def.Env), &p.stderr, grace
	childIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer childOut.Close()
	p.stdin, p.stdout, p.cmd.Stdin, p.cmd.Stdout = stdin, stdout, childIn, childOut
	if p.tree, err = startTree(p.cmd); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot start the server: %w", err), stdin.Close(), stdout.Close())
	}
	// Ending the server is the one thing that frees a blocked pipe on every system.
	p.unwatch = parallel.AfterFunc(ctx, p.stop)
	go func() {
		_ = p.cmd.Wait() // the status is read from ProcessState
		close(p.exited)
	}()
	return p, nil
}

func childEnviron(getenv func(string) string, own map[string]string) []string {
	child := []string{} // a nil list would mean every variable
	for name := range strings.FieldsSeq(basics) {
		if value := getenv(name); value != "" {
			child = append(child, name+"="+value)
		}
	}
	for name, value := range own {
		child = append(child, name+"="+value)
	}
	return child
}

func (p *process) transport() mcp.Transport {
	return &mcp.IOTransport{Reader: meteredReader{io.NopCloser(p.stdout), p.output}, Writer: p.stdin}
}

func (p *process) leaves() bool {
	select {
	case <-p.exited:
		return true
	case <-time.After(grace):
		return false
	}
}

// stop asks the tree to end, then kills what is left, which may outlive the server itself.
func (p *process) stop() {
	p.tree.terminate()
	p.leaves()
	p.tree.kill()
}

func (p *process) end(failure error) (string, error) {
	p.unwatch()
	_ = p.stdin.Close()
	leftAlone := p.leaves()
	p.stop()
	<-p.exited
	_ = p.stdout.Close()
	p.tree.release()
	if failure != nil && leftAlone && !p.cmd.ProcessState.Success() && !errors.Is(failure, ErrIncompatible) {
		failure = fmt.Errorf("the server ended with %s: %w", p.cmd.ProcessState, failure)
	}
	return p.stderr.String(), failure
}

// tail keeps the end of what is written to it.
type tail struct {
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if extra := len(t.data) - maxStderr; extra > 0 {
		t.data, t.cut = t.data[extra:], true
	}
	return len(p), nil
}

// String drops a line that was cut, since half a secret would escape redaction.
func (t *tail) String() string {
	if !t.cut {
		return string(t.data)
	}
	_, whole, _ := bytes.Cut(t.data, []byte("\n"))
	return "[earlier output dropped]\n" + string(whole)
}
