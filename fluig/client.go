package fluig

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"

	"github.com/go-fluig/go-fluig/internal/base/state"
	"github.com/go-fluig/go-fluig/internal/base/variables"
)

// Client talks to one server as one user. It is safe for concurrent use, and
// logs in when it first needs to.
type Client struct {
	*account
	rm        *account
	readOnly  bool
	onChange  func(context.Context, Change) error
	onCreate  func(Change, string, error)
	onAbandon []func(Change)
}

// account is what a client shares with the clients derived from it.
type account struct {
	config  Config
	base    *url.URL
	basic   bool // RM: the password goes with every request, and there is no session
	http    *http.Client
	log     *slog.Logger
	secrets *secrets
	dialer  *dialer

	stateDir string
	lockout  lockout
	relayed  lockout // logins that Fluig makes to another system for us
	password passwordSource
	sessions sessionStore
}

// Option changes how [New] builds a client.
type Option func(*options)

type options struct {
	http       *http.Client
	log        *slog.Logger
	middleware []func(http.RoundTripper) http.RoundTripper
	inMemory   bool
}

// WithHTTPClient sends requests through the transport of hc, with its timeout.
// Cookies and redirects stay under this package's rules. Config.IPs and
// Config.CAFile apply only when hc has no transport of its own.
func WithHTTPClient(hc *http.Client) Option { return func(o *options) { o.http = hc } }

// WithLogger logs each request at debug level, without queries, bodies or secrets.
func WithLogger(log *slog.Logger) Option { return func(o *options) { o.log = log } }

// WithMiddleware wraps the transport, to record or measure traffic.
func WithMiddleware(wrap func(http.RoundTripper) http.RoundTripper) Option {
	return func(o *options) { o.middleware = append(o.middleware, wrap) }
}

// WithMemoryState keeps sessions, refused logins and locks in memory, for a program that has no folder to write to.
// The clients of one process still share them. Other processes do not, so each start sends a refused password once more:
// do not restart such a program in a loop after [ErrAuth]. Deploying and pulling a project still need Config.StateDir.
func WithMemoryState() Option { return func(o *options) { o.inMemory = true } }

// FromEnv returns a client for the named environment, from the process's variables or
// as `fluig env add` saved it. See [LoadConfig]. The client is read-only if a variable's name
// is a near miss of FLUIG_READONLY, such as FLUIG_READ_ONLY.
func FromEnv(name string, opts ...Option) (*Client, error) {
	config, err := LoadConfig(name, os.Getenv)
	if err != nil {
		return nil, err
	}
	config.ReadOnly = config.ReadOnly || variables.MistypedReadOnly(os.Environ()) != ""
	return New(config, opts...)
}

// New checks config and returns a client. It sends nothing and runs no command.
func New(config Config, opts ...Option) (*Client, error) {
	config = config.withDefaults()
	if err := config.validate(); err != nil {
		return nil, err
	}
	o := options{http: &http.Client{}, log: slog.New(slog.DiscardHandler)}
	for _, opt := range opts {
		opt(&o)
	}
	if config.StateDir == "" {
		dir, err := state.Dir(os.Getenv)
		if err != nil && !o.inMemory {
			return nil, Errorf(ErrConfig, "there is no folder to keep sessions in: %w", err).WithHint("%s", stateHint)
		}
		config.StateDir = cmp.Or(dir, os.DevNull) // so that a backup fails, and does not land in the working folder
	}
	known := &secrets{}
	known.add(config.Password, config.JWT, config.OAuth.ConsumerSecret, config.OAuth.Token, config.OAuth.TokenSecret, config.RM.Password)
	known.add(config.headerSecrets()...)

	c := &Client{readOnly: config.ReadOnly}
	var err error
	if c.account, err = newAccount(config, o, known); err != nil {
		return nil, err
	}
	if config.RM.Host == "" {
		return c, nil
	}
	rm := config.RM
	c.rm, err = newAccount(Config{Name: config.Name, Host: rm.Host, User: rm.User, Password: rm.Password, PasswordCommand: rm.PasswordCommand,
		Production: config.Production, CAFile: config.CAFile, StateDir: config.StateDir, RM: rm}, o, known)
	if err != nil {
		return nil, err
	}
	c.rm.basic = true
	c.rm.lockout.path += ".rm"
	return c, nil
}

func newAccount(config Config, o options, known *secrets) (*account, error) {
	base, err := url.Parse(config.Host)
	if err != nil {
		return nil, Errorf(ErrConfig, "bad host: %w", err)
	}
	a := &account{config: config, base: base, log: o.log, secrets: known, dialer: &dialer{host: base.Hostname(), ips: config.IPs}}
	transport := o.http.Transport
	if transport == nil {
		if transport, err = newTransport(config, a.dialer); err != nil {
			return nil, err
		}
	}
	for _, wrap := range o.middleware {
		transport = wrap(transport)
	}
	a.http = &http.Client{Transport: transport, Timeout: o.http.Timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if a.stateDir = config.StateDir; o.inMemory {
		a.stateDir = state.Memory
	}
	a.lockout.path = filepath.Join(a.stateDir, "lockout", fileKey(base.Host, config.User))
	a.relayed.path = filepath.Join(a.stateDir, "lockout", fileKey(base.Host)+".relayed")
	a.sessions.path = filepath.Join(a.stateDir, "sessions", fileKey(config.Host, config.User, config.Credential()))
	return a, nil
}

// Config returns the client's settings, with defaults filled in.
func (c *Client) Config() Config {
	config := c.config
	config.ReadOnly = c.readOnly
	return config
}

// ReadOnly returns a client that shares c's session and refuses every write.
func (c *Client) ReadOnly() *Client {
	derived := *c
	derived.readOnly = true
	return &derived
}

// RM returns a client for RM's own services, under the same read-only, change
// and lockout rules. It is nil when Config.RM has no host.
func (c *Client) RM() *Client {
	if c.rm == nil {
		return nil
	}
	derived := *c
	derived.account = c.rm
	return &derived
}

// Lock waits until no other goroutine or process on this machine holds the
// named lock for this server. It guards read-modify-write sequences.
func (c *Client) Lock(ctx context.Context, name string) (unlock func(), err error) {
	unlock, err = state.Lock(ctx, filepath.Join(c.stateDir, "locks", fileKey(c.config.Host, name)))
	return unlock, stateError(err)
}

const stateHint = "set FLUIG_STATE_DIR to a folder that you can write to; a Go program that has none can use fluig.WithMemoryState"

func stateError(err error) error {
	if err == nil {
		return nil
	}
	if code := CodeOf(err); code != "" {
		return Errorf(code, "gave up waiting for another call to the same server: %w", err)
	}
	return Errorf(ErrConfig, "cannot use the state folder: %w", err).WithHint("%s", stateHint)
}

// inEnv adds the name of the environment to an error of this package.
func (a *account) inEnv(err error) error {
	if e, ok := err.(*Error); ok { //nolint:errorlint // only the outermost error is copied
		named := *e // a failed login is shared by its callers
		named.Env = cmp.Or(e.Env, a.config.Name)
		return &named
	}
	return err
}
