package world

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

// Control is a field as the form's page offers it.
type Control struct {
	script.Field
	Type    string   // select, textarea, or that of an input
	Options []string // what a select, radio button or checkbox can send
	Default string
	IsFixed bool // hidden or read-only, so only scripts change it
}

// Controls lists the fields of a form.
func (p *Project) Controls(formID int) []Control { return p.pages[formID] }

func controlsOf(page []byte, fields []script.Field) (controls []Control) {
	position := map[string]int{}
	for _, field := range fields {
		position[field.Name], controls = len(controls), append(controls, Control{Field: field})
	}
	root, _ := html.Parse(bytes.NewReader(page)) // fails only when the reader does
	for node := range root.Descendants() {
		name, _ := attribute(node, "name")
		if i, ok := position[name]; ok && slices.Contains([]string{"input", "select", "textarea"}, node.Data) {
			controls[i].read(node)
		}
	}
	return controls
}

func attribute(node *html.Node, key string) (string, bool) {
	i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == key })
	if i < 0 {
		return "", false
	}
	return node.Attr[i].Val, true
}

func (c *Control) read(node *html.Node) {
	if c.Type, _ = attribute(node, "type"); node.Data != "input" {
		c.Type = node.Data
	}
	_, readOnly := attribute(node, "readonly")
	c.Type = strings.ToLower(c.Type)
	c.IsFixed = readOnly || c.Type == "hidden"
	switch value, _ := attribute(node, "value"); c.Type {
	case "radio", "checkbox":
		if len(c.Options) == 0 {
			c.Options = []string{""}
		}
		c.offer(node, "checked", "on")
	case "select":
		for option := range node.Descendants() {
			if option.Data == "option" && option.FirstChild != nil {
				c.offer(option, "selected", strings.TrimSpace(option.FirstChild.Data))
			} else if option.Data == "option" {
				c.offer(option, "selected", "")
			}
		}
	default:
		c.Default = value
	}
}

func (c *Control) offer(node *html.Node, chosen, otherwise string) {
	value, given := attribute(node, "value")
	if !given {
		value = otherwise
	}
	if _, isChosen := attribute(node, chosen); isChosen {
		c.Default = value
	}
	c.Options = append(c.Options, value)
}

// IsClosed reports whether the page offers all the values of the field. Scripts fill a select that has no options.
func (c Control) IsClosed() bool { return len(c.Options) > 1 }
