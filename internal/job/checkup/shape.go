package checkup

import (
	"bytes"
	"encoding/xml"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

const (
	maxShapeDepth   = 12
	maxShapeMembers = 120
)

// shape is what a JSON value or XML element looks like, without its values.
// The items of a list merge into one shape.
type shape struct {
	scalars map[string]bool
	members map[string]*shape
	item    *shape
}

// A name that is not like an identifier, such as a mail address or an id, may be data.
var identifier = lazy.Regexp(`^[A-Za-z_][A-Za-z_.]{0,48}\d{0,2}$`)

func (s *shape) member(name string) *shape {
	if s.members[name] == nil && (!identifier().MatchString(name) || len(s.members) >= maxShapeMembers) {
		name = "*"
	}
	if s.members == nil {
		s.members = map[string]*shape{}
	}
	if s.members[name] == nil {
		s.members[name] = &shape{}
	}
	return s.members[name]
}

func (s *shape) scalar(kind string) {
	if s.scalars == nil {
		s.scalars = map[string]bool{}
	}
	s.scalars[kind] = true
}

func (s *shape) String() string {
	forms := slices.Sorted(maps.Keys(s.scalars))
	if s.item != nil {
		forms = append(forms, "["+s.item.String()+"]")
	}
	if s.members != nil {
		var members []string
		for _, name := range slices.Sorted(maps.Keys(s.members)) {
			members = append(members, strings.TrimSuffix(name+":"+s.members[name].String(), ":"))
		}
		forms = append(forms, "{"+strings.Join(members, ",")+"}")
	}
	return strings.Join(forms, "|")
}

// shapeOf describes as much of an answer as parses: the recorder keeps only the start of a long one.
// Only SOAP is looked into among XML, as any other may be a user's document.
func shapeOf(body []byte) string {
	var s shape
	switch start := bytes.TrimSpace(body); {
	case len(start) == 0:
		return "empty"
	case start[0] == '{' || start[0] == '[':
		s.readJSON(jsontext.NewDecoder(bytes.NewReader(body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)))
	case start[0] == '<' && bytes.Contains(start[:min(len(start), 512)], []byte("soap/envelope")):
		s.readXML(xml.NewDecoder(bytes.NewReader(body)), 0)
	default:
		return "text or bytes"
	}
	return s.String()
}

func (s *shape) readJSON(d *jsontext.Decoder) bool {
	if d.StackDepth() >= maxShapeDepth {
		return d.SkipValue() == nil
	}
	token, err := d.ReadToken()
	if err != nil {
		return false
	}
	switch token.Kind() {
	case '{':
		for d.PeekKind() != '}' {
			if name, err := d.ReadToken(); err != nil || !s.member(name.String()).readJSON(d) {
				return false
			}
		}
	case '[':
		if s.item == nil {
			s.item = &shape{}
		}
		for d.PeekKind() != ']' {
			if !s.item.readJSON(d) {
				return false
			}
		}
	default:
		s.scalar(map[jsontext.Kind]string{'"': "string", '0': "number", 'n': "null", 't': "boolean", 'f': "boolean"}[token.Kind()])
		return true
	}
	_, err = d.ReadToken()
	return err == nil
}

func (s *shape) readXML(d *xml.Decoder, depth int) {
	for {
		token, err := d.Token()
		start, isStart := token.(xml.StartElement)
		switch _, isEnd := token.(xml.EndElement); {
		case err != nil || isEnd:
			return
		case isStart && depth >= maxShapeDepth:
			_ = d.Skip() // an error comes back with the next token
		case isStart:
			s.member(start.Name.Local).readXML(d, depth+1)
		}
	}
}
