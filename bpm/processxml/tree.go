package processxml

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Limits on a definition. Real ones are five levels deep and under 1 MiB.
const (
	// MaxSize is the largest definition that [Parse] reads, in bytes.
	MaxSize = 32 << 20
	// MaxDepth is the deepest nesting of elements that [Parse] reads.
	MaxDepth    = 32
	maxElements = 500_000
)

// element is an XML element that remembers where it lies in the source, so that edits can splice.
type element struct {
	name     string
	attrs    []xml.Attr
	text     string // character data; empty when there are children
	children []*element

	start, end           int // the whole element
	innerStart, innerEnd int // its content
}

// selfClosing reports whether the element was written as <name/>.
func (e *element) selfClosing() bool { return e.innerStart == e.end }

// child follows a path of names. It and value accept a nil element, as every field is optional.
func (e *element) child(path ...string) *element {
	if e == nil || len(path) == 0 {
		return e
	}
	for _, c := range e.children {
		if c.name == path[0] {
			return c.child(path[1:]...)
		}
	}
	return nil
}

func (e *element) value(path ...string) string {
	if c := e.child(path...); c != nil {
		return c.text
	}
	return ""
}

func (e *element) attr(name string) string {
	for _, a := range e.attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// fields returns the children of a row, with those of its primary key in place of the key.
func (e *element) fields() []*element {
	var fields []*element
	for _, c := range e.children {
		if isKey(c) {
			fields = append(fields, c.children...)
		} else {
			fields = append(fields, c)
		}
	}
	return fields
}

func isKey(e *element) bool { return strings.HasSuffix(e.name, "PK") }

// parseTree reads one well-formed document.
func parseTree(src []byte) (*element, error) {
	dec := xml.NewDecoder(bytes.NewReader(src))
	// The source is known to be UTF-8, whatever its declaration says.
	dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	b := treeBuilder{open: []*element{{}}}
	for {
		from := int(dec.InputOffset())
		token, err := dec.Token()
		if errors.Is(err, io.EOF) {
			return b.root()
		}
		if err != nil {
			return nil, err
		}
		if err := b.add(token, from, int(dec.InputOffset())); err != nil {
			line, _ := dec.InputPos()
			return nil, &xml.SyntaxError{Msg: err.Error(), Line: line}
		}
	}
}

type treeBuilder struct {
	open  []*element // open[0] stands for the document
	text  []byte
	count int
}

func (b *treeBuilder) add(token xml.Token, from, to int) error {
	top, outside := b.open[len(b.open)-1], len(b.open) == 1
	switch t := token.(type) {
	case xml.StartElement:
		b.count++
		switch {
		case outside && len(top.children) > 0:
			return errors.New("more than one root element")
		case len(b.open) > MaxDepth:
			return fmt.Errorf("elements nested more than %d deep", MaxDepth)
		case b.count > maxElements:
			return fmt.Errorf("more than %d elements", maxElements)
		}
		e := &element{name: t.Name.Local, attrs: t.Attr, start: from, innerStart: to}
		top.children = append(top.children, e)
		b.open, b.text = append(b.open, e), b.text[:0]
	case xml.EndElement:
		top.innerEnd, top.end = from, to
		if len(top.children) == 0 {
			top.text = string(b.text)
		}
		b.open = b.open[:len(b.open)-1]
	case xml.CharData:
		if outside && len(bytes.TrimSpace(t)) > 0 {
			return errors.New("text outside the root element")
		}
		b.text = append(b.text, t...)
	case xml.Directive:
		return errors.New("a DOCTYPE is not allowed")
	}
	return nil
}

func (b *treeBuilder) root() (*element, error) {
	if len(b.open[0].children) == 0 {
		return nil, errors.New("no XML element found")
	}
	return b.open[0].children[0], nil
}
