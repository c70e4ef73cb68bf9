// Package xmlnode reads and writes the XML of SOAP messages.
package xmlnode

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
)

// Node is an element of a request. Its methods work on nil, so a missing
// element reads as empty.
type Node struct {
	XMLName  xml.Name
	Text     string  `xml:",chardata"`
	Children []*Node `xml:",any"`
}

// Parse reads a document and returns its root.
func Parse(data []byte) (*Node, error) {
	var root Node
	if err := xml.NewDecoder(bytes.NewReader(data)).Decode(&root); err != nil {
		return nil, err
	}
	return &root, nil
}

// All returns the children with a local name.
func (n *Node) All(name string) []*Node {
	if n == nil {
		return nil
	}
	var found []*Node
	for _, child := range n.Children {
		if child.XMLName.Local == name {
			found = append(found, child)
		}
	}
	return found
}

// Child returns the first child with a local name, or nil.
func (n *Node) Child(name string) *Node {
	if found := n.All(name); found != nil {
		return found[0]
	}
	return nil
}

// Str returns the text of a child.
func (n *Node) Str(name string) string {
	if child := n.Child(name); child != nil {
		return child.Text
	}
	return ""
}

// Num returns the number in a child, or 0.
func (n *Node) Num(name string) int { return kit.AtoiOr(strings.TrimSpace(n.Str(name)), 0) }

// Flag tells whether a child holds true.
func (n *Node) Flag(name string) bool { return strings.TrimSpace(n.Str(name)) == "true" }

// Binary decodes the base64 in a child.
func (n *Node) Binary(name string) ([]byte, error) {
	return base64.StdEncoding.DecodeString(strings.TrimSpace(n.Str(name)))
}

// Items returns the elements of an array part.
func (n *Node) Items(name string) []*Node { return n.Child(name).All("item") }

// Texts returns the text of each item of an array.
func (n *Node) Texts() []string {
	var texts []string
	for _, item := range n.All("item") {
		texts = append(texts, item.Text)
	}
	return texts
}

// Markup is XML that is ready to send.
type Markup string

// El writes an element. Markup and slices of it are inserted as they are, bytes
// as base64, a []string as items, and any other value as escaped text.
func El(name string, content ...any) Markup {
	var b strings.Builder
	b.WriteString("<" + name + ">")
	for _, part := range content {
		switch part := part.(type) {
		case nil:
		case Markup:
			b.WriteString(string(part))
		case []Markup:
			for _, m := range part {
				b.WriteString(string(m))
			}
		case []string:
			for _, item := range part {
				b.WriteString(string(El("item", item)))
			}
		case []byte:
			b.WriteString(base64.StdEncoding.EncodeToString(part))
		default:
			_ = xml.EscapeText(&b, []byte(fmt.Sprint(part))) // a Builder cannot fail
		}
	}
	tag, _, _ := strings.Cut(name, " ") // the name may carry attributes
	b.WriteString("</" + tag + ">")
	return Markup(b.String())
}
