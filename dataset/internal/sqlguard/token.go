package sqlguard

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

type kind int

const (
	blank       kind = iota // white space, or a block comment
	lineComment             // up to the end of the line
	word
	quoted
	symbol
)

type token struct {
	kind   kind
	text   string
	offset int
}

// is matches a word in any case, or a symbol.
func (t token) is(text string) bool { return t.kind != quoted && strings.EqualFold(t.text, text) }

func errorAt(sql string, offset int, err error) error {
	return fmt.Errorf("line %d: %w", 1+strings.Count(sql[:offset], "\n"), err)
}

// tokenise refuses whatever SQL Server, MySQL and Oracle would split differently.
func tokenise(sql string) ([]token, error) {
	var tokens []token
	for offset := 0; offset < len(sql); {
		kind, size, err := next(sql[offset:])
		if err != nil {
			return nil, errorAt(sql, offset, err)
		}
		tokens = append(tokens, token{kind, sql[offset : offset+size], offset})
		offset += size
	}
	return tokens, nil
}

func next(rest string) (kind, int, error) {
	r, _ := utf8.DecodeRuneInString(rest)
	switch {
	case strings.ContainsRune(" \t\r\n\f", r):
		return blank, 1, nil
	case strings.HasPrefix(rest, "--"):
		return scanLineComment(rest)
	case strings.HasPrefix(rest, "/*"):
		return scanBlockComment(rest)
	case strings.ContainsRune("'\"`[", r):
		return scanQuoted(rest)
	case r >= '0' && r <= '9':
		return scanNumber(rest)
	case r == '_' || unicode.IsLetter(r):
		return scanWord(rest)
	case r == '#' || r == '\\' || strings.HasPrefix(rest, "//") || strings.HasPrefix(rest, "$$"):
		return 0, 0, fmt.Errorf("databases read %q differently; quote the name, or start a comment with --", r)
	case r < ' ' || r > '~':
		return 0, 0, fmt.Errorf("%#U is not SQL outside quotes; retype it", r)
	}
	return symbol, 1, nil
}

func scanLineComment(rest string) (kind, int, error) {
	if strings.IndexAny(rest[2:], "0123456789(?") == 0 {
		return 0, 0, fmt.Errorf("MySQL reads %q as two minus signs, and others as a comment; add a space", rest[:3])
	}
	if end := strings.IndexAny(rest, "\r\n"); end >= 0 {
		return lineComment, end, nil
	}
	return lineComment, len(rest), nil
}

func scanBlockComment(rest string) (kind, int, error) {
	body, _, closed := strings.Cut(rest[2:], "*/")
	switch {
	case !closed:
		return 0, 0, fmt.Errorf("the comment %.20q never ends", rest)
	case strings.HasPrefix(body, "!") || strings.HasPrefix(body, "M!"):
		return 0, 0, fmt.Errorf("MySQL runs what is inside %.20q; remove it", rest)
	case strings.Contains(body+"*", "/*"):
		return 0, 0, fmt.Errorf("only some databases allow a comment inside the comment %.20q", rest)
	}
	return blank, len(body) + len("/**/"), nil
}

func scanQuoted(rest string) (kind, int, error) {
	closer := strings.Replace(rest[:1], "[", "]", 1)
	for end := 1; ; end++ {
		n := strings.Index(rest[end:], closer)
		if n < 0 {
			return 0, 0, fmt.Errorf("the quote in %.20q is never closed", rest)
		}
		if end += n + 1; rest[end-2] == '\\' {
			return 0, 0, fmt.Errorf("databases read a backslash before %s differently; pass the value as a parameter", closer)
		}
		if strings.HasPrefix(rest[end:], closer) {
			continue // doubled, so part of the text
		}
		if name := rest[1 : end-1]; (closer == "]" || closer == "`") && opensSomething(name) {
			return 0, 0, fmt.Errorf("only some databases read %.40s as one name; use double quotes", rest[:end])
		}
		return quoted, end, nil
	}
}

func opensSomething(name string) bool {
	return strings.ContainsAny(name, "'\";[]`") || strings.Contains(name, "--") || strings.Contains(name, "/*")
}

var number = lazy.Regexp(`^(0[xX][0-9a-fA-F]+|[0-9]+(\.[0-9]*)?([eE][-+]?[0-9]+)?)`)

// scanNumber matters because SQL Server reads "1DELETE" as a number and a keyword.
func scanNumber(rest string) (kind, int, error) {
	size := len(number().FindString(rest))
	if extra := wordLength(rest[size:]); extra > 0 {
		return 0, 0, fmt.Errorf("%.40q is a number run into a word; add a space, or quote the name", rest[:size+extra])
	}
	return symbol, size, nil
}

func scanWord(rest string) (kind, int, error) {
	size := wordLength(rest)
	if text := strings.ToLower(rest[:size]); (text == "q" || text == "nq") && strings.HasPrefix(rest[size:], "'") {
		return 0, 0, fmt.Errorf("only Oracle reads %s' as a quote; pass the value as a parameter", text)
	}
	return word, size, nil
}

func wordLength(text string) int {
	return len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
	}))
}
