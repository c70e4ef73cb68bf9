package form

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/go-fluig/go-fluig/internal/base/spelling"
)

// choices are the options of a select, or the buttons of a radio group.
type choices struct {
	options []option
	// incomplete is set when the page does not list every valid value.
	incomplete bool
}

type option struct{ value, label string }

func (c *choices) add(value, label string) {
	if !utf8.ValidString(value) { // the page is in another encoding, so the value cannot be compared
		c.incomplete = true
	} else if value != "" {
		c.options = append(c.options, option{value, label})
	}
}

func (c *choices) values() []string {
	values := make([]string, len(c.options))
	for i, o := range c.options {
		values[i] = o.value
	}
	return values
}

// meantBy returns the values of the options that text looks like.
func (c *choices) meantBy(text string) (values []string) {
	fold := func(text string) string { return spelling.Fold(plainSpaces(text)) }
	text = fold(text)
	for _, o := range c.options {
		if (fold(o.value) == text || fold(o.label) == text) && !slices.Contains(values, o.value) {
			values = append(values, o.value)
		}
	}
	return values
}

func plainSpaces(text string) string { return strings.Join(strings.Fields(text), " ") }

func parseChoices(page []byte) map[string]*choices {
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return nil
	}
	labels := map[string]string{} // by the id of their input
	for n := range root.Descendants() {
		if id, has := attributeOf(n, "for"); has && n.DataAtom == atom.Label {
			labels[id] = textOf(n)
		}
	}
	all := map[string]*choices{}
	for n := range root.Descendants() {
		name, _ := attributeOf(n, "name")
		kind, _ := attributeOf(n, "type")
		isRadio := n.DataAtom == atom.Input && strings.EqualFold(kind, "radio")
		if name == "" || (!isRadio && n.DataAtom != atom.Select) {
			continue
		}
		if all[name] == nil {
			all[name] = &choices{}
		}
		if !isRadio {
			all[name].addOptions(n)
		} else if value, has := attributeOf(n, "value"); has {
			all[name].add(value, radioLabel(n, labels))
		} else {
			all[name].incomplete = true
		}
	}
	return all
}

func (c *choices) addOptions(list *html.Node) {
	for _, key := range []string{"dataset", "data-zoom", "multiple"} { // filled from a dataset, or holding several values
		_, has := attributeOf(list, key)
		c.incomplete = c.incomplete || has
	}
	for n := range list.Descendants() {
		if n.DataAtom != atom.Option {
			continue
		}
		value, has := attributeOf(n, "value")
		if !has {
			value = textOf(n)
		}
		c.add(value, textOf(n))
	}
}

// radioLabel is the label that names the button, or else the label around it, or else the text after it.
func radioLabel(button *html.Node, labels map[string]string) string {
	if id, has := attributeOf(button, "id"); has && labels[id] != "" {
		return labels[id]
	}
	if button.Parent.DataAtom == atom.Label {
		inputs := 0
		for n := range button.Parent.Descendants() {
			if n.DataAtom == atom.Input {
				inputs++
			}
		}
		if inputs == 1 {
			return textOf(button.Parent)
		}
	}
	if next := button.NextSibling; next != nil && next.Type == html.TextNode {
		return plainSpaces(next.Data)
	}
	return ""
}

func attributeOf(n *html.Node, key string) (value string, has bool) {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val, true
		}
	}
	return "", false
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for part := range n.Descendants() {
		if part.Type == html.TextNode {
			text.WriteString(part.Data)
		}
	}
	return plainSpaces(text.String())
}
