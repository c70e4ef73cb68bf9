package java

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
)

// The kinds of node, numbered as in the DOM.
const (
	elementNode   = 1
	attributeNode = 2
	textNode      = 3
	documentNode  = 9
)

// node is a part of an XML document, for the DOM and for E4X.
type node struct {
	kind                 int
	name, value          string // the name has its prefix
	parent               *node
	attributes, children []*node
}

// parseXML returns a document, which may have any number of roots. Comments are dropped.
func parseXML(source string) (*node, error) {
	decoder := xml.NewDecoder(strings.NewReader(source))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // it is text already
	qualified := func(name xml.Name) string { return strings.TrimPrefix(name.Space+":"+name.Local, ":") }
	document := &node{kind: documentNode, name: "#document"}
	for current, depth := document, 0; ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && current == document {
			return document, nil
		} else if err != nil {
			return nil, errors.New("the XML is malformed or incomplete: " + err.Error())
		}
		switch token := token.(type) {
		case xml.StartElement:
			current, depth = current.add(&node{kind: elementNode, name: qualified(token.Name)}), depth+1
			checkDepth(depth)
			for _, a := range token.Attr {
				current.SetAttribute(qualified(a.Name), a.Value)
			}
		case xml.EndElement:
			if current.name != qualified(token.Name) {
				return nil, errors.New(`The element type "` + current.name + `" must be terminated by the matching end-tag.`)
			}
			current, depth = current.parent, depth-1
		case xml.CharData:
			current.add(&node{kind: textNode, name: "#text", value: string(token)})
		}
	}
}

func parseDocument(source string) *node {
	document, err := parseXML(source)
	if err == nil && (document.GetDocumentElement() == nil || !strings.HasPrefix(strings.TrimSpace(source), "<")) {
		err = errors.New("Content is not allowed in prolog.")
	}
	if err != nil {
		Raise("org.xml.sax.SAXParseException", err.Error())
	}
	document.children = []*node{document.GetDocumentElement()}
	return document
}

func (n *node) add(child *node) *node {
	child.parent, n.children = n, append(n.children, child)
	return child
}

// descendants returns the nodes below n that match, in document order.
func (n *node) descendants(match func(*node) bool) (found []*node) {
	for _, child := range n.children {
		if match(child) {
			found = append(found, child)
		}
		found = append(found, child.descendants(match)...)
	}
	return found
}

func (n *node) localName() string { return n.name[strings.Index(n.name, ":")+1:] }

// namespace finds the URI of the node's prefix.
func (n *node) namespace() string {
	declaration := "xmlns"
	if prefix, _, ok := strings.Cut(n.name, ":"); ok {
		declaration += ":" + prefix
	} else if n.kind != elementNode {
		return ""
	}
	for at := n; at != nil; at = at.parent {
		if at.HasAttribute(declaration) {
			return at.GetAttribute(declaration)
		}
	}
	return ""
}

var _ = define("javax.xml.parsers.DocumentBuilderFactory", func(name string) *Class {
	builder := NewObject("javax.xml.parsers.DocumentBuilder", Members{"parse": func(source any) *node {
		if input, ok := source.(*bean); ok {
			source = Property(input, "characterStream")
		}
		if _, ok := source.(*stream); !ok {
			panic(Unsupported("javax.xml.parsers.DocumentBuilder.parse of a file or a URI"))
		}
		return parseDocument(Text(source))
	}})
	factory := NewObject(name, Members{
		"newDocumentBuilder": func() Object { return builder },
		"setNamespaceAware":  Ignore, "setValidating": Ignore, "setFeature": Ignore, "setIgnoringComments": Ignore,
	})
	return &Class{Static: Members{"newInstance": func() Object { return factory }}}
})

var _ = define("org.xml.sax.InputSource", func(name string) *Class {
	return &Class{New: func(source ...any) Object {
		return NewBean(name, map[string]any{"characterStream": optional(source, nil)})
	}}
})

var _ = define("org.w3c.dom.Node", func(string) *Class {
	return &Class{Static: Members{"ELEMENT_NODE": elementNode, "ATTRIBUTE_NODE": attributeNode, "TEXT_NODE": textNode, "DOCUMENT_NODE": documentNode}}
})

func (*node) JavaClass() string           { return "org.w3c.dom.Node" }
func (n *node) String() string            { return "[" + n.name + ": " + Text(n.GetNodeValue()) + "]" }
func (n *node) GetNodeType() int          { return n.kind }
func (n *node) GetNodeName() string       { return n.name }
func (n *node) GetTagName() string        { return n.name }
func (n *node) GetLocalName() string      { return n.localName() }
func (n *node) GetData() string           { return n.value }
func (n *node) GetValue() string          { return n.value }
func (n *node) GetParentNode() *node      { return n.parent }
func (n *node) GetChildNodes() *nodeList  { return &nodeList{n.children} }
func (n *node) GetAttributes() *nodeList  { return &nodeList{n.attributes} }
func (n *node) HasChildNodes() bool       { return len(n.children) > 0 }
func (n *node) GetFirstChild() *node      { return n.GetChildNodes().Item(0) }
func (n *node) GetLastChild() *node       { return n.GetChildNodes().Item(len(n.children) - 1) }
func (n *node) GetDocumentElement() *node { return n.GetElementsByTagName("*").Item(0) }
func (*node) Normalize()                  {}

func (n *node) GetNextSibling() *node {
	if n.parent == nil {
		return nil
	}
	return n.parent.GetChildNodes().Item(slices.Index(n.parent.children, n) + 1)
}

func (n *node) GetNodeValue() any {
	if n.kind == elementNode || n.kind == documentNode {
		return nil
	}
	return n.value
}

func (n *node) GetTextContent() string {
	parts := convertAll(n.descendants(func(d *node) bool { return d.kind == textNode }), (*node).GetData)
	return n.value + strings.Join(parts, "")
}

func (n *node) SetTextContent(content string) {
	if n.kind != elementNode {
		n.value = content
		return
	}
	n.children = nil
	n.add(&node{kind: textNode, name: "#text", value: content})
}

func (n *node) GetElementsByTagName(name string) *nodeList {
	return &nodeList{n.descendants(func(d *node) bool { return d.kind == elementNode && (name == "*" || d.name == name) })}
}

func (n *node) HasAttribute(name string) bool { return n.GetAttributes().GetNamedItem(name) != nil }

func (n *node) GetAttribute(name string) string {
	if a := n.GetAttributes().GetNamedItem(name); a != nil {
		return a.value
	}
	return ""
}

func (n *node) SetAttribute(name, value string) {
	if !n.HasAttribute(name) {
		n.attributes = append(n.attributes, &node{kind: attributeNode, name: name, parent: n})
	}
	n.GetAttributes().GetNamedItem(name).value = value
}

// nodeList is NodeList and NamedNodeMap.
type nodeList struct{ nodes []*node }

func (*nodeList) JavaClass() string { return "org.w3c.dom.NodeList" }
func (l *nodeList) GetLength() int  { return len(l.nodes) }

func (l *nodeList) Item(i int) *node {
	if i < 0 || i >= len(l.nodes) {
		return nil
	}
	return l.nodes[i]
}

func (l *nodeList) GetNamedItem(name string) *node {
	return l.Item(slices.IndexFunc(l.nodes, func(n *node) bool { return n.name == name }))
}
