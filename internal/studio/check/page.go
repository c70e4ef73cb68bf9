package check

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// controlColumns are in every record, though no page declares them.
var controlColumns = []string{"id", "companyid", "cardid", "documentid", "version", "tableid", "masterid", "wdk_sequence_id"}

// page is what the pages of a form declare.
type page struct {
	form     string
	controls []control
	names    []string // of the controls
	tables   []string
	// In lower case, as Fluig ignores the case of a field's name.
	fields, ids map[string]bool
	comments    string

	generated bool // a template or a framework adds fields that the HTML does not show
	legacy    bool // not UTF-8, so a name with accents cannot be compared
}

// control is an input, a select, a textarea or a button that has a name.
type control struct {
	name, kind string
	file       *Source
	offset     int
	inForm     bool
}

func isPage(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".html" || extension == ".htm"
}

// readPages joins all the pages of a form, as an old copy often lies beside the main one.
// It returns nil if they have too few fields to be the whole form.
func readPages(a *Artifact) *page {
	p := &page{form: a.ID, fields: map[string]bool{}, ids: map[string]bool{}}
	for i, file := range a.Files {
		if isPage(file.Name) {
			p.read(&a.Files[i])
		}
	}
	if len(p.controls) == 0 {
		return nil
	}
	return p
}

func (p *page) read(file *Source) {
	p.legacy = p.legacy || !utf8.ValidString(file.Text)
	var comments []byte
	tokens := html.NewTokenizer(strings.NewReader(file.Text))
	inForm := false
	for offset, next := 0, 0; ; offset = next {
		kind := tokens.Next()
		next += len(tokens.Raw())
		switch kind {
		case html.ErrorToken:
			p.comments += string(bytes.ToLower(comments))
			return
		case html.CommentToken:
			comments = append(comments, tokens.Raw()...)
		case html.StartTagToken, html.SelfClosingTagToken:
			tag, more := tokens.TagName()
			inForm = inForm || string(tag) == "form"
			// A page with an unclosed textarea or title must not hide the fields after it.
			if kind == html.SelfClosingTagToken || string(tag) != "script" && string(tag) != "style" {
				tokens.NextIsNotRawText()
			}
			if more {
				p.readTag(tokens, control{kind: string(tag), file: file, offset: offset, inForm: inForm})
			}
		default:
		}
	}
}

func (p *page) readTag(tokens *html.Tokenizer, c control) {
	isControl := c.kind == "input" || c.kind == "select" || c.kind == "textarea" || c.kind == "button"
	for more := true; more; {
		var key, text []byte
		switch key, text, more = tokens.TagAttr(); string(key) {
		case "name":
			c.name = strings.TrimSpace(string(text))
		case "type":
			if c.kind == "input" {
				c.kind = strings.ToLower(string(text))
			}
		case "id":
			p.ids[strings.ToLower(string(text))] = true
		case "tablename":
			p.tables = append(p.tables, string(text))
		case "ng-app", "ng-model", "ng-repeat", "ng-include", "v-model", "v-for", ":name", "v-bind:name":
			p.generated = true
		}
	}
	if isControl && c.name != "" {
		p.generated = p.generated || strings.Contains(c.name, "{{") || strings.Contains(c.name, "${")
		p.controls, p.names, p.fields[strings.ToLower(c.name)] = append(p.controls, c), append(p.names, c.name), true
	}
}

// reliable reports whether the HTML shows every field of the form.
func (p *page) reliable() bool { return p != nil && !p.generated && len(p.fields) >= 2 }

// lacks reports whether the form surely has no such field.
func (p *page) lacks(name string) bool {
	name = strings.ToLower(name)
	switch {
	case name == "", name[0] == '_': // the server puts _ before the name of a disabled field
		return false
	case p.legacy && strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }):
		return false
	}
	return !p.fields[name] && !slices.Contains(controlColumns, name) && !strings.HasPrefix(name, "metadata#")
}

// advice says what to do about a missing field.
func (p *page) advice(name string) string {
	switch lower := strings.ToLower(name); {
	case p.ids[lower]:
		return "an element has that id, but a field needs the name attribute"
	case strings.Contains(p.comments, `"`+lower+`"`) || strings.Contains(p.comments, `'`+lower+`'`):
		return "it is in an HTML comment"
	}
	return suggestion(name, p.names, "add the field, or remove this use")
}
