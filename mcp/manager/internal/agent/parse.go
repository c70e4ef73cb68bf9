package agent

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// ErrUnusable marks an entry that the client itself cannot use.
var ErrUnusable = errors.New("the client cannot use this entry")

// placeholder matches whatever some client would replace, and captures the name of a plain variable.
var placeholder = lazy.Regexp(`\$?\{env:([A-Za-z_]\w*)\}|\$\{([A-Za-z_]\w*)\}|\$\{[^}]*\}|\{(?:env|file):[^}]*\}|\$([A-Za-z_]\w*)`)

// Parse reads an entry. With an error the definition is only fit to show.
func (a *Adapter) Parse(entry conf.Table) (server.Definition, error) {
	def, err := a.dialect.parseCommon(entry)
	if !a.dialect.byName {
		return def, err
	}
	r := reader{entry: entry}
	for _, name := range r.list("env_vars") {
		def.Env = withValue(def.Env, name, server.Ref(name))
	}
	for name, variable := range r.table("env_http_headers") {
		def.Headers = withValue(def.Headers, name, server.Ref(variable))
	}
	if variable := r.text("bearer_token_env_var"); variable != "" {
		def.Headers = withValue(def.Headers, "Authorization", "Bearer "+server.Ref(variable))
	}
	return def, cmp.Or(err, r.err)
}

func (d dialect) parseCommon(entry conf.Table) (server.Definition, error) {
	r := reader{entry: entry}
	def := server.Definition{Env: r.table(d.env), URL: cmp.Or(r.text(d.oldURL), r.text(d.url)), Headers: r.table(d.headersKey())}
	if !d.commandList {
		def.Command, def.Args = r.text("command"), r.list("args")
	} else if words := r.list("command"); len(words) > 0 {
		def.Command, def.Args = words[0], words[1:]
	}
	if d.dir {
		def.Dir = r.text("cwd")
	}
	kind := r.text("type")
	switch {
	case def.Command == "" && def.URL == "":
		r.fail(fmt.Errorf("%w: it has no command or URL under a key that the client reads", ErrUnusable))
	case def.Command != "" && def.URL != "":
		r.fail(fmt.Errorf("%w: it has both a command and a URL", ErrUnusable))
	case def.URL != "" && kind == "" && d.urlNeedsType:
		r.fail(fmt.Errorf("%w: a URL needs \"type\": %q beside it", ErrUnusable, d.httpType))
	case !slices.Contains([]string{"", "stdio", "http", "streamable-http", d.stdioType, d.otherStdioType, d.httpType}, kind):
		r.fail(fmt.Errorf("its transport %q is neither stdio nor Streamable HTTP", kind))
	}
	def = server.Map(def, func(text string) string { return d.unspellAll(text, &r) })
	return def, r.err
}

// EnvFile returns the file of variables that an entry names, spelled as the texts of a definition are.
func (a *Adapter) EnvFile(entry conf.Table) (string, error) {
	if !a.dialect.envFile {
		return "", nil
	}
	r := reader{entry: entry}
	path := a.dialect.unspellAll(r.text("envFile"), &r)
	return path, r.err
}

func (d dialect) unspellAll(text string, r *reader) string {
	return placeholder().ReplaceAllStringFunc(text, func(found string) string { return d.unspell(found, r) })
}

// unspell turns one of the client's placeholders into ${NAME}.
func (d dialect) unspell(found string, r *reader) string {
	name := cmp.Or(placeholder().FindStringSubmatch(found)[1:]...)
	spells := func(format string) bool { return name != "" && format != "" && found == fmt.Sprintf(format, name) }
	isBare := !strings.Contains(found, "{")
	switch {
	case strings.HasPrefix(found, "${") && d.hasPlaceholder(found[2:len(found)-1]):
		return server.ClientRef(found[2 : len(found)-1])
	case spells(d.reference), spells(d.otherReference), isBare && d.bareDollar:
		return server.Ref(name)
	case !isBare && (found[0] == '$' || d.reference == "{env:%s}"):
		// The text is left out: a default value in it may be a secret.
		r.fail(errors.New("it holds a placeholder that is not a plain reference to a variable in this client"))
	}
	return found
}

// reader takes typed values from an entry and remembers the first fault.
type reader struct {
	entry conf.Table
	err   error
}

func (r *reader) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *reader) text(key string) string { return r.scalar(key, r.entry[key]) }

func (r *reader) scalar(key string, value any) string {
	switch value.(type) {
	case nil:
		return ""
	case conf.Table, []any:
		r.fail(fmt.Errorf("%q holds a list or table where text belongs", key))
		return ""
	}
	return fmt.Sprint(value)
}

func (r *reader) list(key string) []string {
	items, ok := r.entry[key].([]any)
	if !ok && r.entry[key] != nil {
		r.fail(fmt.Errorf("%w: %q is not a list", ErrUnusable, key))
	}
	var texts []string
	for _, item := range items {
		texts = append(texts, r.scalar(key, item))
	}
	return texts
}

func (r *reader) table(key string) map[string]string {
	table := conf.AsTable(r.entry[key])
	if table == nil && r.entry[key] != nil {
		r.fail(fmt.Errorf("%w: %q is not a table", ErrUnusable, key))
	}
	var texts map[string]string
	for name, value := range table {
		texts = withValue(texts, name, r.scalar(key, value))
	}
	return texts
}

func withValue(table map[string]string, name, value string) map[string]string {
	if table == nil {
		table = map[string]string{}
	}
	table[name] = value
	return table
}
