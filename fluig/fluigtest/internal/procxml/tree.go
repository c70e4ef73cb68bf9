// Package procxml reads and rewrites process definitions in the XML that Fluig imports and exports.
package procxml

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

// node is an element that remembers where it lies in the source, so that edits leave other bytes alone.
type node struct {
	name       string
	text       string
	children   []*node
	attributes []xml.Attr
	start, end int // the whole element
}

func parseTree(source []byte) (*node, error) {
	decoder := xml.NewDecoder(bytes.NewReader(source))
	document := &node{}
	open := []*node{document}
	for {
		offset := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		current := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			child := &node{name: token.Name.Local, attributes: token.Attr, start: offset}
			current.children = append(current.children, child)
			open = append(open, child)
		case xml.EndElement:
			current.end = int(decoder.InputOffset())
			open = open[:len(open)-1]
		case xml.CharData:
			if len(current.children) == 0 {
				current.text += string(token)
			}
		}
	}
	if len(document.children) != 1 {
		return nil, errors.New("the document must have exactly one root element")
	}
	return document.children[0], nil
}

// child follows a path of names and returns nil when a step is missing.
func (n *node) child(path ...string) *node {
	for _, name := range path {
		if n == nil {
			return nil
		}
		i := slices.IndexFunc(n.children, func(c *node) bool { return c.name == name })
		if i < 0 {
			return nil
		}
		n = n.children[i]
	}
	return n
}

func (n *node) str(path ...string) string {
	if found := n.child(path...); found != nil {
		return found.text
	}
	return ""
}

func (n *node) num(path ...string) int {
	value, _ := strconv.Atoi(strings.TrimSpace(n.str(path...))) // absent means zero, as in Java
	return value
}

func (n *node) attribute(name string) string {
	for _, a := range n.attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (n *node) flag(path ...string) bool { return strings.TrimSpace(n.str(path...)) == "true" }

// rows returns the elements of one name from all the root's lists.
func (n *node) rows(name string) []*node {
	var rows []*node
	for _, list := range n.children {
		for _, row := range list.children {
			if list.name == "list" && row.name == name {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func (n *node) walk(visit func(parent, child *node)) {
	for _, child := range n.children {
		visit(n, child)
		child.walk(visit)
	}
}

// Escape writes text the way the server does: named entities, and a reference for carriage returns.
func Escape(text string) string { return escaper.Replace(text) }

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;", "\r", "&#xd;")

func element(name, text string) string { return "<" + name + ">" + Escape(text) + "</" + name + ">" }

type splice struct {
	start, end int
	text       string
}

// editor collects changes to a parsed source and applies them together.
type editor struct {
	splices []splice
	added   map[*node]string
}

func (e *editor) setText(n *node, text string) {
	if n.text != text {
		e.splices = append(e.splices, splice{n.start, n.end, element(n.name, text)})
	}
}

// set gives parent a child with this text. Empty text removes the child.
func (e *editor) set(parent *node, name, text string) {
	switch child := parent.child(name); {
	case child == nil && text != "":
		e.add(parent, element(name, text))
	case child != nil && text == "" && child.text != "":
		e.splices = append(e.splices, splice{child.start, child.end, ""})
	case child != nil:
		e.setText(child, text)
	}
}

func (e *editor) add(parent *node, markup string) {
	if e.added == nil {
		e.added = map[*node]string{}
	}
	e.added[parent] += "\n    " + markup
}

func (e *editor) apply(source []byte, root *node) []byte {
	for parent, markup := range e.added {
		if count := len(parent.children); count > 0 {
			last := parent.children[count-1].end
			e.splices = append(e.splices, splice{last, last, markup})
		} else {
			e.splices = append(e.splices, splice{parent.start, parent.end, "<" + parent.name + ">" + markup + "\n  </" + parent.name + ">"})
		}
	}
	slices.SortFunc(e.splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out []byte
	position := root.start
	for _, s := range e.splices {
		if s.start < position {
			continue // inside an element that was replaced whole
		}
		out = append(append(out, source[position:s.start]...), s.text...)
		position = s.end
	}
	return append(out, source[position:root.end]...)
}
