// Package jscheck finds, without running it, what a Fluig server would refuse in a script.
package jscheck

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
)

// Dialect is the JavaScript that a server's Rhino engine accepts.
type Dialect int

const (
	// ES5 is the language of Fluig up to 1.8.
	ES5 Dialect = iota
	// Fluig2 is the subset of ES6 that Fluig 2.0 accepts.
	Fluig2
)

// The rules that a [Problem] can name.
const (
	RuleSyntax    = "syntax"
	RuleDialect   = "dialect"
	RuleCharacter = "character"
	RuleLoop      = "const-in-loop"
	RulePassword  = "password-literal"
)

// maxDepth keeps the recursive parser far from the end of its stack.
const maxDepth = 500

// Problem is one thing wrong with a script.
type Problem struct {
	Line    int
	Warning bool // the server accepts the script all the same
	Rule    string
	Message string
}

// Report is what [Check] learned about a script.
type Report struct {
	Problems  []Problem
	Parsed    bool     // false after a syntax error, which leaves Functions empty
	Functions []string // declared at the top level
}

// Check parses source and reports its problems in line order.
func Check(source string, dialect Dialect) Report {
	lines := lineStarts(source)
	scanned := scan(source)
	if scanned.tooDeepAt >= 0 {
		return syntaxError(lines.at(scanned.tooDeepAt), fmt.Sprintf("brackets nest more than %d deep", maxDepth))
	}
	program, err := parse(source)
	if err != nil && string(scanned.masked) != source {
		program, err = parse(string(scanned.masked))
	}
	if err != nil {
		offset, message := firstError(err)
		return syntaxError(lines.at(offset), message)
	}
	in := inspector{dialect: dialect, lines: lines, problems: characters(source, scanned.comments, lines)}
	in.walk(program)
	for _, offset := range scanned.trailingCommas {
		in.feature(offset, "a comma before )", unconfirmed)
	}
	slices.SortStableFunc(in.problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return Report{Problems: slices.Compact(in.problems), Parsed: true, Functions: topFunctions(program)}
}

func parse(source string) (*ast.Program, error) {
	// A source map comment would otherwise make the parser open the file that it names.
	return parser.ParseFile(nil, "", source, parser.IgnoreRegExpErrors, parser.WithDisableSourceMaps)
}

// firstError drops all errors but the earliest: the others follow from it.
func firstError(err error) (offset int, message string) {
	var list parser.ErrorList
	if !errors.As(err, &list) || len(list) == 0 {
		return 0, err.Error()
	}
	first := slices.MinFunc(list, func(a, b *parser.Error) int { return cmp.Compare(a.Offset, b.Offset) })
	return first.Offset, strings.Replace(first.Message, "Unexpected token ILLEGAL", "Unclosed string or stray character", 1)
}

func syntaxError(line int, message string) Report {
	return Report{Problems: []Problem{{Line: line, Rule: RuleSyntax, Message: message}}}
}

func topFunctions(program *ast.Program) []string {
	var names []string
	for _, statement := range program.Body {
		if declared, ok := statement.(*ast.FunctionDeclaration); ok && declared.Function.Name != nil {
			names = append(names, declared.Function.Name.Name.String())
		}
	}
	return names
}

// lineIndex holds the offset at which each line starts.
type lineIndex []int

func lineStarts(source string) lineIndex {
	starts := lineIndex{0}
	for i := range len(source) {
		if source[i] == '\n' || source[i] == '\r' && !strings.HasPrefix(source[i+1:], "\n") {
			starts = append(starts, i+1)
		}
	}
	return starts
}

func (l lineIndex) at(offset int) int { return max(1, sort.SearchInts(l, offset+1)) }
