package manager

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// TestMain also plays the servers, when started as: PROGRAM fake KIND [ARGS].
func TestMain(m *testing.M) {
	if len(os.Args) < 3 || os.Args[1] != "fake" {
		os.Exit(m.Run())
	}
	switch os.Args[2] {
	case "good":
		fmt.Fprintf(os.Stderr, "given %s; leaked %q; password=hard-coded\n", os.Getenv("PHRASE"), os.Getenv("UNRELATED"))
		if len(os.Args) > 3 {
			_ = os.WriteFile(os.Args[3], []byte(strings.Join(append(os.Args[4:], os.Getenv("PHRASE")), "|")), 0o600)
		}
		_ = fakeServer().Run(context.Background(), &mcp.StdioTransport{})
	case "crash":
		fmt.Fprintln(os.Stderr, strings.Repeat("noise\n", 20000)+"cannot open the database")
		os.Exit(3)
	case "flood":
		for {
			fmt.Print(strings.Repeat(" ", 1<<16))
		}
	case "future":
		_, _ = bufio.NewReader(os.Stdin).ReadString('\n')
		fmt.Println(`{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"1999-01-01","capabilities":{},"serverInfo":{"name":"x","version":"1"}}}`)
		time.Sleep(time.Minute)
	case "stubborn", "child":
		beStubborn(os.Args[2] == "stubborn", os.Args[3])
	case "silent":
		time.Sleep(time.Minute)
	}
}

// beStubborn ignores requests to stop. Each process holds a connection to address for as long as it lives.
func beStubborn(isParent bool, address string) {
	signal.Ignore(syscall.SIGTERM, os.Interrupt)
	held, err := http.Get(address)
	if err != nil {
		os.Exit(1)
	}
	defer held.Body.Close()
	fmt.Fprintln(os.Stderr, "holding")
	if isParent {
		for _, detached := range []bool{false, true} {
			child := exec.Command(os.Args[0], "fake", "child", address)
			if detached {
				detach(child)
			}
			stderr, _ := child.StderrPipe()
			_ = child.Start()
			_, _ = bufio.NewReader(stderr).ReadString('\n')
		}
		_ = fakeServer().Run(context.Background(), &mcp.StdioTransport{})
	}
	time.Sleep(time.Minute)
}

func fakeServer() *mcp.Server {
	s := mcp.NewServer(&mcp.Implementation{Name: "fake", Version: "1.0"}, &mcp.ServerOptions{PageSize: 1})
	for _, name := range []string{"read", "write"} {
		s.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, nil)
	}
	s.AddPrompt(&mcp.Prompt{Name: "greet"}, nil)
	s.AddResource(&mcp.Resource{Name: "notes", URI: "fake:notes"}, nil)
	return s
}

func fake(t *testing.T, args ...string) Definition {
	program, err := os.Executable()
	testkit.NoError(t, err)
	return Definition{Command: program, Args: append([]string{"fake"}, args...), Env: map[string]string{"GORACE": "atexit_sleep_ms=0"}}
}

// guardedServer serves those who send the secret, and counts the requests served and refused.
type guardedServer struct {
	Definition
	served, refused atomic.Int32
}

func startGuarded(t *testing.T, challenge string) *guardedServer {
	g := &guardedServer{Definition: remote()}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return fakeServer() }, nil)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer "+secret {
			g.served.Add(1)
			handler.ServeHTTP(w, r)
			return
		}
		g.refused.Add(1)
		w.Header().Set("WWW-Authenticate", strings.ReplaceAll(challenge, "HOST", r.Host))
		http.Error(w, "not "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}))
	t.Cleanup(func() { listener.CloseClientConnections(); listener.Close() })
	g.URL = listener.URL + "/mcp"
	return g
}
