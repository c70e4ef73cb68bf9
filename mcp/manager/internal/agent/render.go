package agent

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// dialect is how a client spells an entry. An empty key is something it cannot do.
type dialect struct {
	stdioType, httpType string // values of "type"
	urlNeedsType        bool
	commandList         bool // the command and its arguments are one array
	env                 string
	dir                 bool
	url, oldURL         string
	reference           string // format of a reference to a variable
	bareDollar          bool   // $NAME is a reference too
	byName              bool   // variables are passed by name, in keys of their own
	flag                string // "enabled" or "disabled"
	oauthByDefault      bool
	alters              []string // texts that do not survive in the value of a reference
	otherReference      string   // a second format that it reads
	otherStdioType      string
	placeholders        []string // its own, such as workspaceFolder; "input:" stands for any input
	envFile             bool
	valuesAreNames      bool // a variable whose value is the name of another one gets that one's value
}

// Codex's defaults have changed between releases, so they are written out.
const codexStartupSeconds, codexToolSeconds = 30, 120

// ownKeys lists the keys that a definition decides.
func (d dialect) ownKeys() []string {
	keys := []string{"type", "command", "args", d.env, d.url, d.oldURL, d.flag}
	if d.dir {
		keys = append(keys, "cwd")
	}
	if d.byName {
		return append(keys, "env_vars", "bearer_token_env_var", "http_headers", "env_http_headers")
	}
	return append(keys, "headers")
}

// HasReferences reports whether the client can pass on a variable without storing its value.
func (a *Adapter) HasReferences() bool { return a.dialect.reference != "" || a.dialect.byName }

// CheckValues refuses references whose present values the client would alter, which for a password costs a login attempt.
func (a *Adapter) CheckValues(def server.Definition, getenv func(string) string) error {
	for _, name := range server.Variables(def) {
		if slices.ContainsFunc(a.dialect.alters, func(text string) bool { return strings.Contains(getenv(name), text) }) {
			return fmt.Errorf("it alters a value that holds any of %q, as that of %s does", a.dialect.alters, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(def.Env)) {
		if value := def.Env[name]; a.dialect.valuesAreNames && value != "" && getenv(value) != "" {
			return fmt.Errorf("the value of %s is the name of a variable, so it would pass that variable's value instead", name)
		}
	}
	return nil
}

// Extras returns the settings of an entry that no definition covers.
func (a *Adapter) Extras(entry conf.Table) conf.Table {
	extras := conf.Table{}
	maps.Copy(extras, entry)
	for _, key := range a.dialect.ownKeys() {
		delete(extras, key)
	}
	return extras
}

// Render writes def over the old entry, if any, keeping its other settings.
// An error says what the client cannot do.
func (a *Adapter) Render(def server.Definition, old conf.Table) (conf.Table, error) {
	if current, err := a.Parse(old); err == nil && current.Equal(def) {
		return old, nil
	}
	d := a.dialect
	switch {
	case def.URL != "" && d.url == "":
		return nil, errors.New("its file has no entry for a server at a URL")
	case def.Dir != "" && !d.dir:
		return nil, errors.New("it has no setting for a working directory")
	case len(server.Variables(def)) > 0 && !a.HasReferences():
		return nil, fmt.Errorf("it cannot refer to a variable (%s), and no value is written in its place", strings.Join(server.Variables(def), ", "))
	}
	if name := d.foreignPlaceholder(def); name != "" {
		return nil, fmt.Errorf("it does not know the placeholder ${%s} of another client", name)
	}
	entry := a.Extras(old)
	if d.byName {
		if err := passByName(&def, entry); err != nil {
			return nil, err
		}
	}
	d.fill(entry, server.MapPlaceholders(server.Map(def, d.spell), server.Ref))
	d.addDefaults(entry, def, old)
	if back, err := d.parseCommon(entry); err != nil || !back.Equal(def) {
		return nil, errors.New("it would take part of a value, such as $word or {env:...}, for a reference; pass that value in a variable")
	}
	return entry, nil
}

func (d dialect) hasPlaceholder(name string) bool {
	kind, _, isInput := strings.Cut(name, ":")
	return slices.Contains(d.placeholders, name) || isInput && slices.Contains(d.placeholders, kind+":")
}

func (d dialect) foreignPlaceholder(def server.Definition) (foreign string) {
	server.MapPlaceholders(def, func(name string) string {
		if !d.hasPlaceholder(name) {
			foreign = max(foreign, name)
		}
		return ""
	})
	return foreign
}

func (d dialect) spell(text string) string {
	return server.Reference().ReplaceAllStringFunc(text, func(ref string) string {
		return fmt.Sprintf(d.reference, ref[2:len(ref)-1])
	})
}

func (d dialect) fill(entry conf.Table, def server.Definition) {
	if def.URL != "" {
		put(entry, "type", d.httpType)
		put(entry, d.url, def.URL)
		putTable(entry, d.headersKey(), def.Headers)
		return
	}
	put(entry, "type", d.stdioType)
	put(entry, "cwd", def.Dir)
	putTable(entry, d.env, def.Env)
	if d.commandList {
		putList(entry, "command", append([]string{def.Command}, def.Args...))
		return
	}
	put(entry, "command", def.Command)
	putList(entry, "args", def.Args)
}

func (d dialect) headersKey() string {
	if d.byName {
		return "http_headers"
	}
	return "headers"
}

func (d dialect) addDefaults(entry conf.Table, def server.Definition, old conf.Table) {
	if d.byName && old == nil {
		entry["startup_timeout_sec"], entry["tool_timeout_sec"] = codexStartupSeconds, codexToolSeconds
	}
	if !d.oauthByDefault {
		return
	}
	// With a token of its own, a refusal must not start a sign-in.
	if len(def.Headers) > 0 && entry["oauth"] == nil && slices.ContainsFunc(slices.Collect(maps.Keys(def.Headers)), server.IsSecretName) {
		entry["oauth"] = false
	}
	if def.URL == "" {
		delete(entry, "oauth")
	}
}

// passByName moves the references of def into the keys where Codex takes names of variables.
func passByName(def *server.Definition, entry conf.Table) error {
	def.Env, def.Headers = maps.Clone(def.Env), maps.Clone(def.Headers)
	var forwarded []string
	for _, name := range slices.Sorted(maps.Keys(def.Env)) {
		if def.Env[name] == server.Ref(name) {
			forwarded = append(forwarded, name)
			delete(def.Env, name)
		}
	}
	headers := map[string]string{}
	for name, value := range def.Headers {
		token, isBearer := strings.CutPrefix(value, "Bearer ")
		if variable, ok := server.RefName(token); ok && isBearer && name == "Authorization" {
			entry["bearer_token_env_var"] = variable
			delete(def.Headers, name)
		} else if ok && !isBearer {
			headers[name] = variable
			delete(def.Headers, name)
		}
	}
	putList(entry, "env_vars", forwarded)
	putTable(entry, "env_http_headers", headers)
	if left := server.Variables(*def); len(left) > 0 {
		return fmt.Errorf("it passes a variable (%s) only under its own name, as a bearer token or as a whole header", strings.Join(left, ", "))
	}
	return nil
}

func put(entry conf.Table, key, value string) {
	if value != "" {
		entry[key] = value
	}
}

func putList(entry conf.Table, key string, values []string) {
	var list []any
	for _, value := range values {
		list = append(list, value)
	}
	if list != nil {
		entry[key] = list
	}
}

func putTable(entry conf.Table, key string, values map[string]string) {
	table := conf.Table{}
	for name, value := range values {
		table[name] = value
	}
	if len(table) > 0 {
		entry[key] = table
	}
}
