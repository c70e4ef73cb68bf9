// Package xmltree reads a small XML document whole, and remembers where each element lies in the
// source, so that an edit can splice and an error can name a line.
package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Limits on a document.
const (
	MaxDepth    = 32
	MaxElements = 500_000
)

// Element is an XML element. Its methods accept a nil element, as every field is optional.
type Element struct {
	Name     string // without a prefix
	Attrs    []xml.Attr
	Text     string // character data; empty when there are children
	Children []*Element

	Line                 int // where it starts
	Start, End           int // the whole element
	InnerStart, InnerEnd int // its content
}

// SelfClosing reports whether the element was written as <name/>.
func (e *Element) SelfClosing() bool { return e.InnerStart == e.End }

// Child follows a path of names.
func (e *Element) Child(path ...string) *Element {
	if e == nil || len(path) == 0 {
		return e
	}
	for _, c := range e.Children {
		if c.Name == path[0] {
			return c.Child(path[1:]...)
		}
	}
	return nil
}

// Items returns the children.
func (e *Element) Items() []*Element {
	if e == nil {
		return nil
	}
	return e.Children
}

// Value returns the text at a path of names.
func (e *Element) Value(path ...string) string {
	if c := e.Child(path...); c != nil {
		return c.Text
	}
	return ""
}

// Attr returns the value of an attribute, whatever its prefix.
func (e *Element) Attr(name string) string {
	value, _ := e.LookupAttr(name)
	return value
}

// LookupAttr tells an absent attribute from an empty one.
func (e *Element) LookupAttr(name string) (string, bool) {
	if e != nil {
		for _, a := range e.Attrs {
			if a.Name.Local == name {
				return a.Value, true
			}
		}
	}
	return "", false
}

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;", "\r", "&#xd;")

// Escape writes text as Fluig does. A literal CR would be lost to XML's line end rules.
func Escape(text string) string { return escaper.Replace(text) }

// Forbidden reports a character that XML 1.0 cannot carry.
func Forbidden(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}

// Parse reads one well-formed document in UTF-8, whatever its declaration says. It leaves out the
// elements with the names in skip.
func Parse(src []byte, skip ...string) (*Element, error) {
	dec := xml.NewDecoder(bytes.NewReader(src))
	dec.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	b := builder{open: []*Element{{}}}
	for {
		from := int(dec.InputOffset())
		b.line, _ = dec.InputPos()
		token, err := dec.Token()
		if errors.Is(err, io.EOF) {
			return b.root()
		}
		if err != nil {
			return nil, err
		}
		if start, ok := token.(xml.StartElement); ok && len(b.open) > 1 && slices.Contains(skip, start.Name.Local) {
			if err := dec.Skip(); err != nil {
				return nil, err
			}
			continue
		}
		if err := b.add(token, from, int(dec.InputOffset())); err != nil {
			line, _ := dec.InputPos()
			return nil, &xml.SyntaxError{Msg: err.Error(), Line: line}
		}
	}
}

type builder struct {
	open        []*Element // open[0] stands for the document
	text        []byte
	count, line int
}

func (b *builder) add(token xml.Token, from, to int) error {
	top, outside := b.open[len(b.open)-1], len(b.open) == 1
	switch t := token.(type) {
	case xml.StartElement:
		b.count++
		switch {
		case outside && len(top.Children) > 0:
			return errors.New("more than one root element")
		case len(b.open) > MaxDepth:
			return fmt.Errorf("elements nested more than %d deep", MaxDepth)
		case b.count > MaxElements:
			return fmt.Errorf("more than %d elements", MaxElements)
		}
		e := &Element{Name: t.Name.Local, Attrs: t.Attr, Line: b.line, Start: from, InnerStart: to}
		top.Children = append(top.Children, e)
		b.open, b.text = append(b.open, e), b.text[:0]
	case xml.EndElement:
		top.InnerEnd, top.End = from, to
		if len(top.Children) == 0 {
			top.Text = string(b.text)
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

func (b *builder) root() (*Element, error) {
	if len(b.open[0].Children) == 0 {
		return nil, errors.New("no XML element found")
	}
	return b.open[0].Children[0], nil
}
