package op

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/base/state"
	"github.com/go-fluig/go-fluig/internal/base/variables"
	"github.com/go-fluig/go-fluig/internal/files/har"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
)

// Demo names the environment that the stand-in serves.
const Demo = "demo"

// Runner runs operations. It keeps one client for each environment, and is
// safe for concurrent use.
type Runner struct {
	Getenv        func(string) string
	Environ       []string // the same variables, for their names
	Files         *sandbox.Dir
	ReadOnly      bool
	Demo          bool         // offer the demo environment
	Audit         io.Writer    // gets one JSON line a call, if set
	Warn          func(string) // tells whoever runs the program what no caller can be told
	ClientOptions []fluig.Option

	mu      sync.Mutex
	clients map[string]*fluig.Client
	demoMu  sync.Mutex
	demo    *fluigtest.Server

	auditMu      sync.Mutex
	unsavedAudit []byte
}

// StateDir returns FLUIG_STATE_DIR, or the user's state directory.
func (r *Runner) StateDir() (string, error) {
	if dir := strings.TrimSpace(r.Getenv("FLUIG_STATE_DIR")); dir != "" {
		return dir, nil
	}
	dir, err := state.Dir(os.Getenv)
	if err != nil {
		return "", fluig.Errorf(fluig.ErrConfig, "there is no folder to keep state in: %w", err).WithHint("set FLUIG_STATE_DIR")
	}
	return dir, nil
}

// DemoDir returns the folder that holds the demo environment's data.
func (r *Runner) DemoDir() (string, error) {
	dir, err := r.StateDir()
	return filepath.Join(dir, "demo"), err
}

// Environments lists those that have a host, and demo if it is offered.
func (r *Runner) Environments() []string {
	names := variables.Environments(r.Environ)
	if r.Demo {
		names = append(names, Demo)
	}
	slices.Sort(names)
	return names
}

// Redact masks the secrets of every environment used so far.
func (r *Runner) Redact(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, client := range r.clients {
		text = client.Redact(text)
	}
	return text
}

// Config returns the settings of env.
func (r *Runner) Config(env string) (fluig.Config, error) {
	client, err := r.connect(&Request{}, env)
	if err != nil {
		return fluig.Config{}, err
	}
	return client.Config(), nil
}

// connect returns the client of env. That runs no command and sends nothing.
func (r *Runner) connect(req *Request, env string) (*fluig.Client, error) {
	if req.Envs != nil && !slices.Contains(req.Envs, env) {
		return nil, fluig.Errorf(ErrNotAllowed, "this caller may not use the environment %q", env).WithHint("use one of: %s", strings.Join(req.Envs, ", "))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if client := r.clients[env]; client != nil {
		return client, nil
	}
	client, err := r.newClient(env)
	if err != nil {
		return nil, err
	}
	if r.clients == nil {
		r.clients = map[string]*fluig.Client{}
	}
	r.clients[env] = client
	return client, nil
}

func (r *Runner) newClient(env string) (*fluig.Client, error) {
	options := append([]fluig.Option{fluig.WithMiddleware(har.Watchable)}, r.ClientOptions...)
	if env != Demo {
		config, err := fluig.LoadConfig(env, r.Getenv)
		if refusal, ok := errors.AsType[*fluig.Error](err); ok && config.Host+config.User == "" && refusal.Env != "" {
			return nil, r.unknownEnvironment(env, refusal)
		}
		if err != nil {
			return nil, err
		}
		return fluig.New(config, options...)
	}
	if !r.Demo {
		return nil, fluig.Errorf(fluig.ErrInvalid, "the demo environment is not offered").WithHint("start the server with --demo")
	}
	dir, err := r.StateDir()
	if err != nil {
		return nil, err
	}
	readOnly, err := fluig.ParseSwitch("FLUIG_READONLY_DEMO", r.Getenv("FLUIG_READONLY_DEMO"))
	if err != nil {
		return nil, err
	}
	const host = "http://stand-in.invalid" // served in this process, with no socket
	config := fluig.Config{Name: Demo, Host: host, User: fluigtest.Login, Password: fluigtest.Password, StateDir: dir, ReadOnly: readOnly,
		RM: fluig.RMConfig{Host: host, User: fluigtest.Login, Password: fluigtest.Password}}
	return fluig.New(config, append(options, fluig.WithHTTPClient(&http.Client{Transport: demoTransport{r}}))...)
}

// unknownEnvironment words the refusal of an environment that has no host.
func (r *Runner) unknownEnvironment(env string, cause *fluig.Error) error {
	missing, _, _ := strings.Cut(cause.Message, "; ")
	return fluig.Errorf(fluig.ErrConfig, "there is no environment %q: none is saved under that name, and %s", env, missing).
		WithHint("the environments are: %s. A person can add one with `fluig env add %s --host URL --user LOGIN`, or with variables",
			cmp.Or(strings.Join(r.Environments(), ", "), "none"), env)
}

// demoTransport starts the stand-in at the first request.
type demoTransport struct{ runner *Runner }

func (t demoTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	server, err := t.runner.standIn()
	if err != nil {
		return nil, err
	}
	return server.Transport().RoundTrip(req)
}

func (r *Runner) standIn() (*fluigtest.Server, error) {
	r.demoMu.Lock()
	defer r.demoMu.Unlock()
	if r.demo != nil {
		return r.demo, nil
	}
	dir, err := r.DemoDir()
	if err == nil {
		r.demo, err = fluigtest.Open(dir)
	}
	return r.demo, err
}
