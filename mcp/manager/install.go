package manager

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/variables"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// InstallOptions are the settings of [Manager.Install]. Without Clients, it takes those found on the machine.
type InstallOptions struct {
	Options
	Name       string   // "fluig" if empty
	Executable string   // absolute path of the fluig command
	Environ    []string // its FLUIG_ variables are passed on: settings by value, credentials by reference
	EnvFile    string   // absolute path of a file of variables for the server to load
	Toolsets   []string // if empty, "core" where the client caps tools
	ReadOnly   bool     // an entry that is read-only stays so without it
	Writable   bool     // lifts the read-only mode of an earlier install
	Demo       bool
}

// Install registers `fluig mcp serve`. A client that was found but cannot take it
// is skipped, and the result then comes with [fluig.ErrPartial].
func (m *Manager) Install(ctx context.Context, opts InstallOptions) (Result, error) {
	name := cmp.Or(opts.Name, "fluig")
	if err := validateName(name); err != nil {
		return Result{}, err
	}
	clients := appendNew(nil, opts.Clients...)
	for _, a := range agent.All() {
		if len(opts.Clients) == 0 && a.Installed(m.host) {
			clients = appendNew(clients, a.Family)
		}
	}
	if len(clients) == 0 {
		return Result{}, fluig.Errorf(fluig.ErrNotFound, "no agent was found on this machine").WithHint("add --client with one of: %s", strings.Join(Clients(), ", "))
	}
	opts.Executable = m.stablePath(opts.Executable)
	return m.change(ctx, "install", name, opts.Options, func(p *plan) error {
		if strings.Contains(opts.Executable, "go-build") {
			p.warn("%s is a temporary build; install the command and run this again", opts.Executable)
		}
		for _, client := range clients {
			restore := p.checkpoint()
			err := p.install(name, client, opts)
			if err != nil && len(opts.Clients) > 0 {
				return err
			}
			if err != nil {
				restore()
				p.skip(Place{Name: name, Client: client, Scope: cmp.Or(opts.Scope, string(agent.Global))}, err)
			}
		}
		return nil
	})
}

// stablePath prefers the link on the PATH to the versioned file behind it, which an upgrade removes.
func (m *Manager) stablePath(executable string) string {
	if linked, _ := m.resolve(Definition{Command: "fluig"}); sameFile(linked, executable) {
		return linked
	}
	return executable
}

func (p *plan) install(name, client string, opts InstallOptions) error {
	s, err := p.claim(name, client)
	if err != nil {
		return err
	}
	def := Definition{Command: opts.Executable, Args: []string{"mcp", "serve"}, Env: p.settingsFor(s.Adapter, opts.Environ)}
	if s.record != nil {
		opts.EnvFile = carryOver(s.record.Definition, def.Env, opts.EnvFile)
	}
	if opts.EnvFile != "" {
		def.Args = append(def.Args, "--env-file", opts.EnvFile)
	}
	if s.Adapter.CapsTools && len(opts.Toolsets) == 0 {
		opts.Toolsets = []string{"core"}
	} else if s.Adapter.CapsTools && !slices.Equal(opts.Toolsets, []string{"core"}) {
		p.warn("%s caps the number of tools; only the core toolset is sure to fit", s.Adapter.Title)
	}
	if len(opts.Toolsets) > 0 {
		def.Args = append(def.Args, "--toolsets="+strings.Join(opts.Toolsets, ","))
	}
	if wasReadOnly := s.isReadOnly(); opts.ReadOnly || wasReadOnly && !opts.Writable {
		def.Args = append(def.Args, "--read-only")
		if !opts.ReadOnly {
			p.warn("%s stays read-only; to allow writes, install it with --read-only=false", s)
		}
	}
	saved, _ := variables.LoadSaved(p.sys.Getenv) // the server reports a damaged file
	if dir := p.sys.Getenv("XDG_CONFIG_HOME"); dir != "" && len(saved) > 0 {
		def.Env["XDG_CONFIG_HOME"] = filepath.Clean(dir)
	}
	if opts.Demo {
		def.Args = append(def.Args, "--demo")
	} else if opts.EnvFile == "" && !hasHost(def.Env) && len(saved) == 0 {
		p.warn("no environment is configured; save one with `fluig env add`, or install again with FLUIG_ variables, --env-file or --demo")
	}
	err = p.put(s, def, s.record != nil && p.isOff(s), "install")
	if refusal, ok := errors.AsType[*fluig.Error](err); ok && refusal.Code == fluig.ErrUnsupported && refusal.Hint == "" {
		return refusal.WithHint("keep the credential out of the shell: use `fluig env add`, FLUIG_PASS_CMD or --env-file")
	}
	return err
}

// isReadOnly looks at the client's entry too, where someone may have added the flag by hand.
func (s *slot) isReadOnly() bool {
	written, _ := s.Adapter.Parse(s.entry)
	return slices.Contains(written.Args, "--read-only") || s.record != nil && slices.Contains(s.record.Args, "--read-only")
}

func hasHost(env map[string]string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(env)), func(name string) bool { return isSetting(name, "HOST") })
}

// carryOver keeps the variables that were added to an earlier install. When the new one
// names no Fluig server, it keeps the earlier settings too. It returns the env file to use.
func carryOver(earlier Definition, env map[string]string, envFile string) string {
	configured := envFile != "" || hasHost(env)
	for name, value := range earlier.Env {
		if _, set := env[name]; !set && (!configured || !strings.HasPrefix(name, "FLUIG_")) {
			env[name] = value
		}
	}
	if i := slices.Index(earlier.Args, "--env-file"); !configured && i >= 0 && i+1 < len(earlier.Args) {
		return earlier.Args[i+1]
	}
	return envFile
}

// isSetting reports whether name is FLUIG_ and one of the stems, for any environment.
func isSetting(name, stems string) bool {
	return slices.ContainsFunc(strings.Fields(stems), func(stem string) bool { return strings.HasPrefix(name+"_", "FLUIG_"+stem+"_") })
}

// settingsFor returns the variables that the server needs, since an agent may not be started from this shell.
func (m *Manager) settingsFor(a *agent.Adapter, environ []string) map[string]string {
	const (
		paths = "CA_FILE STATE_DIR SAIDA_DIR"
		plain = `HOST USER USERCODE COMPANY IPS PRODUCTION READONLY DATASOURCE SCRATCH_PREFIX PASS_CMD COOKIE_CMD
			COOKIE_TIMEOUT_MS RM_HOST RM_USER RM_PASS_CMD RM_DATASOURCE RM_BRIDGE_DATASET`
		secret = "PASS JWT OAUTH RM_PASS"
		// A password command reaches the keyring, and the server its proxy, through these.
		ambient = "DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR HTTPS_PROXY HTTP_PROXY NO_PROXY https_proxy http_proxy no_proxy"
	)
	env := map[string]string{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if m.host.OS == "windows" {
			name = strings.ToUpper(name)
		}
		switch {
		case strings.TrimSpace(value) == "":
			delete(env, name)
		case isSetting(name, paths):
			env[name] = m.abs(strings.TrimSpace(value))
		case isSetting(name, plain) && len(server.Find(name, value)) == 0:
			env[name] = value
		case isSetting(name, plain+" "+secret), a.SparseEnv && a.HasReferences() && slices.Contains(strings.Fields(ambient), name):
			env[name] = server.Ref(name)
		}
	}
	// The server must share this shell's record of refused logins, or it would try a wrong password again.
	if env["FLUIG_STATE_DIR"] == "" && m.sys.Getenv("XDG_STATE_HOME") != "" {
		env["FLUIG_STATE_DIR"] = m.store.path("..")
	}
	return env
}
