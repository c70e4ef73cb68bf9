// Package js reads the JavaScript of a Fluig server, for the check rules and for the stand-in.
//
// Fluig runs Rhino, which has syntax of its own. [Parse] first rewrites that syntax as standard
// JavaScript on the same lines, and then builds goja's syntax tree. Both users share that tree, so
// they cannot disagree on what is a valid script.
package js

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"
)

// maxDepth keeps the recursive parser far from the end of its stack.
const maxDepth = 500

// Span is a range of bytes in a script's source.
type Span struct{ Start, End int }

// Script is a parsed script.
type Script struct {
	Source   string
	Program  *ast.Program
	Comments []Span
	// TrailingCommas holds the offset of each ) that follows a comma. The tree does not show them.
	TrailingCommas []int

	lines    Lines
	edits    []edit
	keywords map[int]string // const and let that became var, by offset
}

// SyntaxError is the first place where a script stops being JavaScript.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// maxSize bounds memory, as the tree of a script can take a hundred times its text.
const maxSize = 4 << 20

// Parse accepts the syntax of every Fluig version. Its error is a [*SyntaxError].
func Parse(source string) (*Script, error) {
	if len(source) > maxSize {
		return nil, &SyntaxError{1, fmt.Sprintf("the script is over %d MiB, which is too large to check", maxSize>>20)}
	}
	scanned := scan(source)
	s := &Script{
		Source: source, Comments: scanned.comments, TrailingCommas: scanned.trailingCommas,
		lines: LinesOf(source), edits: scanned.edits, keywords: scanned.keywords,
	}
	if scanned.tooDeepAt >= 0 {
		return nil, &SyntaxError{s.LineAt(scanned.tooDeepAt), fmt.Sprintf("brackets nest more than %d deep", maxDepth)}
	}
	var err error
	// A source map comment would otherwise make the parser open the file that it names.
	s.Program, err = parser.ParseFile(nil, "", s.lowered(), parser.IgnoreRegExpErrors, parser.WithDisableSourceMaps)
	if list, ok := errors.AsType[parser.ErrorList](err); ok && len(list) > 0 {
		// The errors after the first are caused by it.
		first := slices.MinFunc(list, func(a, b *parser.Error) int { return cmp.Compare(a.Offset, b.Offset) })
		message := strings.Replace(first.Message, "Unexpected token ILLEGAL", "Unclosed string or stray character", 1)
		return nil, &SyntaxError{s.LineAt(s.Offset(file.Idx(first.Offset + 1))), message}
	}
	if err != nil {
		return nil, &SyntaxError{1, err.Error()}
	}
	return s, nil
}

// edit replaces a span of the source.
type edit struct {
	Span
	text string
	at   int // where text starts in the lowered source
}

// lowered applies the edits. The line ends that an edit removes are written after its text.
func (s *Script) lowered() string {
	if len(s.edits) == 0 {
		return s.Source
	}
	var out strings.Builder
	copied := 0
	for i := range s.edits {
		e := &s.edits[i]
		out.WriteString(s.Source[copied:e.Start])
		e.text += strings.Repeat(" \n", len(LinesOf(s.Source[e.Start:e.End]))-1)
		e.at, copied = out.Len(), e.End
		out.WriteString(e.text)
	}
	out.WriteString(s.Source[copied:])
	return out.String()
}

// Offset turns a position of the tree into an offset in the source.
func (s *Script) Offset(position file.Idx) int {
	at := int(position) - 1
	i := sort.Search(len(s.edits), func(i int) bool { return s.edits[i].at > at }) - 1
	if i < 0 {
		return at
	}
	e := s.edits[i]
	if past := at - e.at - len(e.text); past >= 0 {
		return e.End + past
	}
	return e.Start
}

// Span returns the part of the source that a node was read from.
func (s *Script) Span(node ast.Node) Span { return Span{s.Offset(node.Idx0()), s.Offset(node.Idx1())} }

// Line returns the line on which a node starts, from 1.
func (s *Script) Line(node ast.Node) int { return s.LineAt(s.Offset(node.Idx0())) }

// LineAt returns the line of an offset in the source.
func (s *Script) LineAt(offset int) int { return s.lines.At(offset) }

// Keyword returns "var", "let" or "const" for a declaration, and "" for any other node.
// The tree alone does not tell: on Rhino a const belongs to its function, so it is parsed as a var.
func (s *Script) Keyword(node ast.Node) string {
	switch n := node.(type) {
	case *ast.LexicalDeclaration, *ast.ForLoopInitializerLexicalDecl, *ast.ForDeclaration:
		return "let"
	case *ast.VariableStatement:
		return cmp.Or(s.keywords[s.Offset(n.Var)], "var")
	case *ast.ForLoopInitializerVarDeclList:
		return s.keywordBefore(n.List[0])
	case *ast.ForIntoVar:
		return s.keywordBefore(n.Binding)
	}
	return ""
}

func (s *Script) keywordBefore(first *ast.Binding) string {
	before := strings.TrimRight(s.Source[:s.Offset(first.Idx0())], " \t\r\n")
	return cmp.Or(s.keywords[len(before)-len("const")], "var")
}

// Lines holds the offset at which each line of a text starts. CR, LF and CRLF all end a line.
type Lines []int

// LinesOf finds the lines of a text.
func LinesOf(text string) Lines {
	starts := Lines{0}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			starts = append(starts, i+1)
		}
	}
	return starts
}

// At returns the line of an offset, from 1.
func (l Lines) At(offset int) int { return max(1, sort.SearchInts(l, offset+1)) }
