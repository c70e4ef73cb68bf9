package fluigtest

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"strings"
)

// xmlNode is an element of a request. Its methods work on nil, so a missing
// element reads as empty.
type xmlNode struct {
	XMLName  xml.Name
	Text     string     `xml:",chardata"`
	Children []*xmlNode `xml:",any"`
}

func parseXMLNode(data []byte) (*xmlNode, error) {
	var root xmlNode
	if err := xml.NewDecoder(bytes.NewReader(data)).Decode(&root); err != nil {
		return nil, err
	}
	return &root, nil
}

// all returns the children with a local name.
func (n *xmlNode) all(name string) []*xmlNode {
	if n == nil {
		return nil
	}
	var found []*xmlNode
	for _, child := range n.Children {
		if child.XMLName.Local == name {
			found = append(found, child)
		}
	}
	return found
}

func (n *xmlNode) child(name string) *xmlNode {
	if found := n.all(name); found != nil {
		return found[0]
	}
	return nil
}

func (n *xmlNode) str(name string) string {
	if child := n.child(name); child != nil {
		return child.Text
	}
	return ""
}

func (n *xmlNode) num(name string) int { return atoiOr(strings.TrimSpace(n.str(name)), 0) }

func (n *xmlNode) flag(name string) bool { return strings.TrimSpace(n.str(name)) == "true" }

func (n *xmlNode) binary(name string) ([]byte, error) {
	return base64.StdEncoding.DecodeString(strings.TrimSpace(n.str(name)))
}

// items returns the elements of an array part.
func (n *xmlNode) items(name string) []*xmlNode { return n.child(name).all("item") }

// texts returns the text of each item of an array.
func (n *xmlNode) texts() []string {
	var texts []string
	for _, item := range n.all("item") {
		texts = append(texts, item.Text)
	}
	return texts
}

// markup is XML that is ready to send.
type markup string

// el writes an element. Markup and slices of it are inserted as they are, bytes
// as base64, a []string as items, and any other value as escaped text.
func el(name string, content ...any) markup {
	var b strings.Builder
	b.WriteString("<" + name + ">")
	for _, part := range content {
		switch part := part.(type) {
		case nil:
		case markup:
			b.WriteString(string(part))
		case []markup:
			for _, m := range part {
				b.WriteString(string(m))
			}
		case []string:
			for _, item := range part {
				b.WriteString(string(el("item", item)))
			}
		case []byte:
			b.WriteString(base64.StdEncoding.EncodeToString(part))
		default:
			_ = xml.EscapeText(&b, []byte(fmt.Sprint(part))) // a Builder cannot fail
		}
	}
	tag, _, _ := strings.Cut(name, " ") // the name may carry attributes
	b.WriteString("</" + tag + ">")
	return markup(b.String())
}
