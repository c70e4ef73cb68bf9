package studio

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
)

// maxExcerpt keeps a minified library from flooding the result with its one line.
const maxExcerpt = 200

// GrepOptions adjusts [Server.Grep]. The zero value searches everything for a regular expression.
type GrepOptions struct {
	Literal    bool // the pattern is plain text
	IgnoreCase bool
	Kinds      []Kind
	Limit      int    // on the matches returned; 0 for none
	Encoding   string // of the form files that are not UTF-8
}

// Match is a line that holds the pattern.
type Match struct {
	Ref
	File string `json:"file"` // as a pull would name it
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Matches is the result of [Server.Grep].
type Matches struct {
	Matches  []Match  `json:"matches"`
	Total    int      `json:"total"` // more than the matches listed if the limit cut them
	Searched int      `json:"searched"`
	Warnings []string `json:"warnings,omitempty"`
}

// Grep searches every script, form file and gateway condition. Processes are searched in the version in use.
// A form file that the server has lost gives [fluig.ErrPartial], with the other matches.
func (s *Server) Grep(ctx context.Context, pattern string, opts GrepOptions) (*Matches, error) {
	expression, err := opts.compile(pattern)
	if err != nil {
		return nil, err
	}
	searches := func(name Kind) bool { return len(opts.Kinds) == 0 || slices.Contains(opts.Kinds, name) }
	listed, err := s.list(ctx, slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return k.optIn() || !searches(k.name()) }), nil, true)
	if err == nil && searches(Form) {
		err = s.fillAll(ctx, listed)
	} else if err == nil {
		err = s.fill(ctx, listed, listed.artifacts)
	}
	if err != nil {
		return nil, err
	}
	g := grep{Matches{Matches: []Match{}}, expression, opts, nil}
	for _, a := range listed.artifacts {
		if searches(a.Kind) {
			g.artifact(a)
		}
	}
	if len(g.undecoded) > 0 && strings.ContainsFunc(pattern, func(r rune) bool { return r > '~' }) {
		g.Warnings = append(g.Warnings, "accents cannot match in files that are not UTF-8 without --encoding: "+listSome(g.undecoded))
	}
	return &g.Matches, lostError(lostFiles(s.env, listed.artifacts))
}

func (o GrepOptions) compile(pattern string) (*regexp.Regexp, error) {
	if pattern == "" {
		return nil, fluig.Errorf(fluig.ErrInvalid, "the pattern is empty")
	}
	if _, err := textfile.Decode("", nil, o.Encoding); err != nil {
		return nil, err
	}
	if o.Literal {
		pattern = regexp.QuoteMeta(pattern)
	}
	if o.IgnoreCase {
		pattern = "(?i)" + pattern
	}
	expression, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%w", err).WithHint("to search for the text as it is, pass %s", hint.Arg("literal"))
	}
	return expression, nil
}

type grep struct {
	Matches
	expression *regexp.Regexp
	opts       GrepOptions
	undecoded  []string
}

func (g *grep) artifact(a *artifact) {
	for _, p := range a.files {
		if p.lost || isBinary(p.data) {
			continue
		}
		name, text := a.label(p, false), printable(p.data)
		if text != string(p.data) {
			if decoded, err := textfile.Decode(name, p.data, g.opts.Encoding); err == nil {
				text = decoded
			} else {
				g.undecoded = append(g.undecoded, name)
			}
		}
		g.search(a.Ref, name, text)
	}
	for _, p := range a.scripts {
		g.search(a.Ref, a.label(p, true), string(p.data))
	}
	if a.process != nil {
		for _, c := range a.process.definition.Conditions {
			g.search(a.Ref, fmt.Sprintf("%s (gateway %d, branch %d)", a.ID, c.Gateway, c.Order), c.Expression)
		}
	}
}

func (g *grep) search(ref Ref, file, text string) {
	g.Searched++
	number := 0
	for line := range strings.Lines(string(unixText([]byte(text)))) {
		number++
		line = strings.TrimSuffix(line, "\n")
		found := g.expression.FindStringIndex(line)
		if found == nil {
			continue
		}
		if g.Total++; g.opts.Limit == 0 || g.Total <= g.opts.Limit {
			g.Matches.Matches = append(g.Matches.Matches, Match{ref, file, number, excerpt(line, found[0])})
		}
	}
}

func excerpt(line string, at int) string {
	if len(line) <= maxExcerpt {
		return strings.TrimSpace(line)
	}
	start := max(0, at-maxExcerpt/2)
	return "…" + strings.ToValidUTF8(line[start:min(len(line), start+maxExcerpt)], "") + "…"
}

// Prose lists the matches as grep does.
func (m *Matches) Prose(string) string {
	var p page
	for _, match := range m.Matches {
		p.line("%s:%d: %s", match.File, match.Line, match.Text)
	}
	p.line("%s found in %s; %d shown", count(m.Total, "line"), count(m.Searched, "source"), len(m.Matches))
	return p.String()
}
