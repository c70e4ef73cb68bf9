package diagram

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

// Limits on YAML. The parser slows down on deep nesting and on very long mappings.
const (
	maxYAMLSize   = 4 << 20
	maxYAMLDepth  = 32
	maxYAMLTokens = 250_000
)

type nodeKind int

const (
	scalarNode nodeKind = iota
	listNode
	mapNode
)

// node is a YAML value. A scalar stays the text that was typed, so that a code such as 007 is not a number.
type node struct {
	kind     nodeKind
	line     int
	key      string // in its mapping
	text     string
	items    []*node
	bare     bool     // written without quotes: a number or a flag
	block    bool     // written with one item on each line
	comments []string // written above it
}

func (n *node) get(key string) *node {
	return first(n.children(), func(item *node) bool { return item.key == key })
}

func (n *node) children() []*node {
	if n == nil {
		return nil
	}
	return n.items
}

func (n *node) isEmpty() bool { return n == nil || n.kind == scalarNode && n.text == "" }

// comment is a YAML comment without its #.
type comment struct {
	line int
	text string
}

func parseYAML(source string) (*node, []comment, error) {
	if len(source) > maxYAMLSize {
		return nil, nil, &Problem{Message: fmt.Sprintf("the file is larger than %d MiB", maxYAMLSize>>20)}
	}
	tokens := lexer.Tokenize(source)
	if len(tokens) > maxYAMLTokens {
		return nil, nil, errTooLarge
	}
	var comments []comment
	depth, inLine := 0, 0
	for i, t := range tokens {
		if i > 0 && tokens[i-1].Position.Line != t.Position.Line {
			inLine = 0
		}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth--
		case token.SequenceEntryType, token.MappingKeyType:
			inLine++
		case token.CommentType:
			comments = append(comments, comment{t.Position.Line, strings.TrimRight(t.Value, " \t\r\n")})
		default:
		}
		if depth+inLine > maxYAMLDepth {
			return nil, nil, &Problem{t.Position.Line, fmt.Sprintf("values are nested more than %d deep", maxYAMLDepth)}
		}
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		return nil, nil, &Problem{syntax.GetToken().Position.Line, "not valid YAML: " + syntax.GetMessage()}
	}
	if err != nil {
		return nil, nil, &Problem{Message: "not valid YAML: " + err.Error()}
	}
	docs := filter(file.Docs, func(d *ast.DocumentNode) bool { return d.Body != nil })
	if len(docs) != 1 {
		return nil, nil, &Problem{1, "the file must hold exactly one YAML document, with id and steps"}
	}
	var problems firstProblem
	root := nodeOf(docs[0].Body, &problems)
	return root, comments, problems.err
}

func nodeOf(value ast.Node, problems *firstProblem) *node {
	n := &node{}
	if value == nil {
		return n
	}
	n.line = value.GetToken().Position.Line
	switch v := value.(type) {
	case *ast.MappingNode:
		n.kind = mapNode
		for _, entry := range v.Values {
			key, item := nodeOf(entry.Key, problems), nodeOf(entry.Value, problems)
			item.key, item.line = key.text, key.line
			n.items = append(n.items, item)
		}
	case *ast.SequenceNode:
		n.kind = listNode
		for _, item := range v.Values {
			n.items = append(n.items, nodeOf(item, problems))
		}
	case *ast.NullNode:
	case *ast.StringNode:
		n.text = v.Value
	case *ast.LiteralNode:
		n.text = v.Value.Value
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		n.text = value.GetToken().Value
	default:
		problems.fail(n.line, "anchors, aliases and tags are not supported: write the value out, in quotes if it starts with &, * or !")
	}
	if i := strings.IndexFunc(n.text, xmltree.Forbidden); i >= 0 {
		problems.fail(n.line, "the text has the character %U, which XML cannot carry", []rune(n.text[i:])[0])
	}
	return n
}

func textNode(text string) *node { return &node{text: strings.ReplaceAll(text, "\r\n", "\n")} }

func bareNode[T int | string](value T) *node { return &node{text: fmt.Sprint(value), bare: true} }

// set adds an entry to a mapping, unless the value is an empty collection. Dots in path nest it.
func (n *node) set(path string, value *node) {
	key, rest, nested := strings.Cut(path, ".")
	switch {
	case value == nil, value.kind != scalarNode && len(value.items) == 0:
	case !nested:
		n.add(key, value)
	default:
		if n.get(key) == nil {
			n.add(key, &node{kind: mapNode})
		}
		n.get(key).set(rest, value)
	}
}

func (n *node) add(key string, value *node) { value.key, n.items = key, append(n.items, value) }

const lineWidth = 110

var (
	plainText = lazy.Regexp(`^[\pL_]([\pL\pN _./()?>=+-]*[\pL\pN_./()?])?$`)
	keywords  = lazy.Regexp(`^(?i:true|false|null|yes|no|on|off|y|n)$`)
)

func quote(text string) string {
	switch {
	case plainText().MatchString(text) && !keywords().MatchString(text) && !strings.Contains(text, " - ") && !strings.Contains(text, "? "):
		return text
	case !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	var b strings.Builder
	for _, r := range text {
		switch i := strings.IndexRune("\"\\\n\t", r); {
		case i >= 0:
			b.WriteString(`\` + string(`"\nt`[i]))
		case r <= 0xFFFF && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// inline writes a value on one line.
func (n *node) inline() string {
	parts := make([]string, len(n.items))
	for i, item := range n.items {
		if parts[i] = item.inline(); n.kind == mapNode {
			parts[i] = quote(item.key) + ": " + parts[i]
		}
	}
	switch {
	case n.kind == mapNode:
		return "{" + strings.Join(parts, ", ") + "}"
	case n.kind == listNode:
		return "[" + strings.Join(parts, ", ") + "]"
	case n.bare:
		return n.text
	}
	return quote(n.text)
}

// literal writes text of several lines as a block, if it reads back unchanged.
func literal(text, indent string) (string, bool) {
	body, ended := strings.CutSuffix(text, "\n")
	if !strings.Contains(body, "\n") || strings.TrimSpace(body) != body ||
		strings.ContainsFunc(body, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' }) {
		return "", false
	}
	block := map[bool]string{true: "|", false: "|-"}[ended]
	var b strings.Builder
	for line := range strings.SplitSeq(body, "\n") {
		if b.WriteByte('\n'); line != "" {
			b.WriteString(indent + line)
		}
	}
	back, _, err := parseYAML("a: " + block + b.String() + "\nb: c\n")
	return block + b.String(), err == nil && back.get("a").text == text
}

// write writes the items of a collection, one on each line. The first line starts with lead.
func (n *node) write(b *strings.Builder, lead, indent string) {
	for _, item := range n.items {
		for _, text := range item.comments {
			b.WriteString(indent + "#" + text + "\n")
		}
		head := lead + "-"
		if n.kind == mapNode {
			head = lead + quote(item.key) + ":"
		}
		lead = indent
		line := head + " " + item.inline()
		block, isBlock := literal(item.text, indent+"  ")
		switch {
		case isBlock:
			b.WriteString(head + " " + block + "\n")
		case len(item.items) == 0, !item.block && len([]rune(line)) <= lineWidth:
			b.WriteString(line + "\n")
		case n.kind == listNode:
			item.write(b, head+" ", indent+"  ")
		default:
			b.WriteString(head + "\n")
			item.write(b, indent+"  ", indent+"  ")
		}
	}
}
