package manager

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/op"
)

func (m *machine) program(name string) { m.write(name, ""); m.write(name+".exe", "") }

func TestEachKindOfConsentIsSeparate(t *testing.T) {
	m := newMachine(t)
	m.program("bin/npx")
	m.vars["DSN"] = "postgres://me:" + secret + "@db.example.com/x"
	def := Definition{Command: "npx", Args: []string{"-y", "some-server", "~/.ssh", "https://a.example.com"}, Env: map[string]string{"DSN": "${DSN}", "NOTE": "a\n  host b"}}
	opts := Options{Selection: Selection{Clients: []string{"cursor"}}}
	add := func() (Result, error) { return m.add("x", def, opts) }
	kinds := []string{"download", "path", "host:a.example.com", "host:db.example.com"}

	opts.Consent = Consent{Allow: kinds}
	wantEqual(t, op.FailureOf(m.refuses(op.ErrUnconfirmed, "consent", add)).Hint, "if you agree, add --yes")
	for _, withheld := range kinds {
		opts.Consent = Consent{Run: true, Allow: filter(kinds, func(kind string) bool { return kind != withheld })}
		wantEqual(t, op.FailureOf(m.refuses(op.ErrUnconfirmed, "consent", add)).Hint, "if you agree, add --allow "+withheld)
	}
	wantText(t, m.shown.String(), m.path("bin/npx"), "some-server from the npm registry, NOT PINNED", "DSN=${DSN}", "!"+secret, "!\n  host b")

	opts.Consent = Consent{Run: true}
	m.answer(true, true, true, false)
	_ = m.refuses(op.ErrUnconfirmed, "not agreed", add)
	questions := m.answer(true, true, true, true)
	wantText(t, fmt.Sprint(m.did("added")(add()).Warnings), "not pinned")
	wantEqual(t, strings.Join(*questions, "\n"), `Let it download some-server from the npm registry?
Give it the sensitive path ~/.ssh?
Let it reach the host a.example.com?
Let it reach the host db.example.com?`)
}

func TestAddingDisabledPutsOffConsent(t *testing.T) {
	m := newMachine(t)
	def := remote()
	def.URL = "http://mcp.example.com/mcp"
	m.did("added added")(m.Add(t.Context(), "x", def, AddOptions{Options: Options{Selection: Selection{Clients: []string{"cursor", "gemini"}}}, Disabled: true}))
	wantEqual(t, m.entry("x", "cursor").State+m.entry("x", "gemini").State, Disabled+Disabled)
	_ = m.refuses(op.ErrUnconfirmed, "consent", func() (Result, error) {
		return m.Enable(t.Context(), "x", Options{Selection: Selection{Clients: []string{"gemini"}}})
	})
	wantText(t, fmt.Sprint(m.did("enabled enabled")(m.Enable(t.Context(), "x", agreed())).Warnings), "in the clear")
}

func TestAllowlist(t *testing.T) {
	m := newMachine(t)
	for _, name := range []string{"bin/tool", "bin/other", "elsewhere/tool"} {
		m.program(name)
	}
	m.did("added")(m.add("earlier", Definition{Command: "other"}, agreed("cursor")))
	const list = "\n# our policy\n[allow]\nexecutables = ['tool', 'not-installed']\nhosts = ['*.Example.com']\n"
	m.write(m.registryPath, m.text(m.registryPath)+list)

	for name, def := range map[string]Definition{"a": tool(), "b": {Command: m.path("bin/tool")}, "c": remote(), "d": {Command: "not-installed"}} {
		m.did("added")(m.add(name, def, agreed("cursor")))
	}
	wantText(t, m.text(m.registryPath), list)
	m.vars["HIDDEN"] = "https://hidden.example.org"
	for _, def := range []Definition{
		{Command: "other"}, {Command: m.path("elsewhere/tool")}, {Command: "tool", Env: map[string]string{"PATH": m.path("elsewhere")}},
		{URL: "https://notexample.com"}, {URL: "https://a.example.com@example.org"}, tool("${HIDDEN}"),
	} {
		_ = m.refuses(op.ErrNotAllowed, "allowlist", func() (Result, error) { return m.add("x", def, agreed("cursor").forced()) })
	}
	_, err := m.Test(t.Context(), "earlier", TestOptions{Consent: Consent{Run: true}})
	testkit.WantError(t, err, op.ErrNotAllowed)
	wantText(t, fmt.Sprint(m.entry("earlier").Findings), "allowlist")

	m.replace(m.registryPath, "['*.Example.com']", "[]")
	_ = m.refuses(op.ErrNotAllowed, "allowlist", func() (Result, error) { return m.add("x", remote(), agreed("cursor")) })
}

func TestARegistryThatIsNotUnderstoodStopsEverything(t *testing.T) {
	m := newMachine(t)
	for text, phrase := range map[string]string{
		"version = 2":                      "newer release",
		"[allow]\nexecutable = ['x']":      `line 2: unknown key "allow.executable"`,
		"[allow]\nhosts = 'a.example.com'": "line 2",
		"[servers.x]\nclient = 'emacs'":    "known client",
		"version = ":                       "does not parse",
	} {
		m.write(m.registryPath, text)
		_ = m.refuses(fluig.ErrConfig, phrase, func() (Result, error) { return m.add("x", tool(), agreed("cursor")) })
	}
}

func TestAuditSaysWhoDidWhat(t *testing.T) {
	m := newMachine(t)
	m.vars["TOKEN"] = secret
	def := remote()
	def.URL += "/private-path"
	_, _ = m.add("x", def, Options{Selection: Selection{Clients: []string{"cursor"}}})
	m.did("added")(m.add("x", def, agreed("cursor")))
	m.did("added")(m.add("other", tool(), agreed("cursor")))
	m.write(m.store.auditPath(), m.text(m.store.auditPath())+"{cut\n")
	m.did("removed")(m.remove("x", Options{}))
	trail, err := m.Audit("x")
	testkit.NoError(t, err)
	var lines []string
	for _, e := range trail.Events {
		lines = append(lines, fmt.Sprintln(e.At.IsZero(), e.User, e.Command, e.Client, e.Outcome, e.Reaches, e.Consent))
	}
	wantEqual(t, strings.Join(lines, ""), `false tester add cursor CONFIRMATION_REQUIRED https://mcp.example.com []
false tester add cursor added https://mcp.example.com [--allow host:mcp.example.com]
false tester remove cursor removed  []
`)
	wantText(t, fmt.Sprint(trail.Warnings), "line 4")
	wantText(t, m.text(m.store.auditPath()), "!"+secret, "!private-path")
}
