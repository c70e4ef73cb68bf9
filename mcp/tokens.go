package mcp

import (
	"crypto/sha256"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/op"
)

const (
	minTokenLength   = 32
	tokenFileVersion = 1
	mainTokenName    = "MCP_AUTH_TOKEN"
	tokenFileHint    = `write [tokens.NAME] tables with token or token_env, and optionally envs = ["teste"], toolsets = ["core"] and read_only = true`
)

type tokenFile struct {
	Version int                   `toml:"version"`
	Tokens  map[string]tokenEntry `toml:"tokens"`
}

type tokenEntry struct {
	Token    string    `toml:"token"`
	TokenEnv string    `toml:"token_env"`
	Envs     *[]string `toml:"envs"`
	Toolsets *[]string `toml:"toolsets"`
	ReadOnly bool      `toml:"read_only"`
}

func configError(format string, args ...any) *fluig.Error {
	return fluig.Errorf(fluig.ErrConfig, format, args...)
}

// grants maps the digest of each token to what it allows.
func (s *Server) grants(opts HTTPOptions) (map[[sha256.Size]byte]access, error) {
	entries, err := parseTokenFile(opts.TokenFile)
	if err != nil {
		return nil, err
	}
	if opts.Token != "" {
		entries[mainTokenName] = tokenEntry{Token: opts.Token}
	}
	if len(entries) == 0 {
		return nil, configError("HTTP needs a token").WithHint("set MCP_AUTH_TOKEN to %d random characters or more, or give --token-file with a [tokens.NAME] table in it", minTokenLength)
	}
	grants := map[[sha256.Size]byte]access{}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		token, err := entries[name].secret(name, opts.Getenv)
		if err != nil {
			return nil, err
		}
		a, err := s.accessOf(name, entries[name])
		if err != nil {
			return nil, err
		}
		digest := sha256.Sum256([]byte(token))
		if twin, taken := grants[digest]; taken {
			return nil, configError("the tokens %s and %s are the same", twin.caller, name).WithHint("give each its own")
		}
		a.key = digest[:] // every replica has it
		grants[digest] = a
	}
	return grants, nil
}

// parseTokenFile refuses unknown keys, as a mistyped limit would be no limit.
// Its errors quote nothing, since any line may hold a token.
func parseTokenFile(text string) (map[string]tokenEntry, error) {
	file := tokenFile{Version: tokenFileVersion, Tokens: map[string]tokenEntry{}}
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&file)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, configError("the token file has an unknown key on line %d", line).WithHint(tokenFileHint)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, configError("the token file cannot be read at line %d", line).WithHint(tokenFileHint)
	}
	if err != nil {
		return nil, configError("the token file defines something twice").WithHint(tokenFileHint)
	}
	if file.Version != tokenFileVersion {
		return nil, configError("the token file has version %d; this release reads version %d", file.Version, tokenFileVersion)
	}
	validName := regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,30}$`) // it names a folder too
	for name := range file.Tokens {
		if !validName.MatchString(name) {
			return nil, configError("a token's name is not valid").WithHint("use up to 31 lower-case letters, digits, _ and -")
		}
	}
	return file.Tokens, nil
}

func (e tokenEntry) secret(name string, getenv func(string) string) (string, error) {
	if (e.Token == "") == (e.TokenEnv == "") {
		return "", configError("the token %s needs either token or token_env", name).WithHint(tokenFileHint)
	}
	if e.TokenEnv != "" {
		e.Token, name = getenv(e.TokenEnv), name+" (from its token_env)"
	}
	token := strings.TrimSpace(e.Token)
	if len(token) < minTokenLength || strings.ContainsFunc(token, unicode.IsSpace) || strings.HasPrefix(token, "${") {
		return "", configError("the token %s must have %d characters or more, and no spaces", name, minTokenLength).WithHint("`openssl rand -hex 32` makes one")
	}
	return token, nil
}

// accessOf narrows what the server offers; a token never widens it.
func (s *Server) accessOf(name string, e tokenEntry) (a access, err error) {
	a = access{caller: name, channel: op.HTTP, tools: s.Tools, readOnly: s.Runner.ReadOnly || e.ReadOnly}
	if (e.Envs != nil && len(*e.Envs) == 0) || (e.Toolsets != nil && len(*e.Toolsets) == 0) {
		return a, configError("the token %s has an empty list", name).WithHint("name what it may use, or leave the key out to allow all")
	}
	if e.Envs != nil {
		a.envs = *e.Envs
	}
	for _, env := range a.envs {
		if !slices.Contains(s.Envs, env) {
			return a, configError("the token %s names the environment %q, which is not configured", name, env).WithHint("there are: %s", strings.Join(s.Envs, ", "))
		}
	}
	if e.Toolsets != nil {
		if a.tools, err = catalog.Select(*e.Toolsets); err != nil {
			return a, configError("the token %s: %w", name, err)
		}
		a.tools = slices.DeleteFunc(a.tools, func(o *op.Op) bool { return !slices.Contains(s.Tools, o) })
	}
	if name != mainTokenName { // or one caller could read what another took from production
		a.files, err = sandbox.New(s.Runner.Files.Abs(name), "")
	}
	return a, err
}
