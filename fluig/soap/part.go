package soap

import (
	"fmt"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// Part is an element of a request. Names are code; values are always escaped.
type Part struct {
	name     string
	text     string
	data     []byte // encoded only into the envelope, which saves copies of a large file
	session  SessionValue
	children []Part
}

// SessionValue stands for a value that the client fills in when it sends the call.
type SessionValue int

// The values that a client knows.
const (
	Login SessionValue = iota + 1
	Password
	Company
	UserCode
)

// Scalar is what an element can hold. Bytes travel as base64.
type Scalar interface {
	~string | ~int | ~int64 | ~bool | []byte
}

// Value returns <name>value</name>. Bytes are not copied, and must not change until the call is sent.
func Value[T Scalar](name string, value T) Part {
	if session, ok := any(value).(SessionValue); ok {
		return Part{name: name, session: session}
	}
	if data, ok := any(value).([]byte); ok {
		return Part{name: name, data: data}
	}
	return Part{name: name, text: fmt.Sprint(value)}
}

// Group returns an element that holds others. With none it is the empty element.
func Group(name string, children ...Part) Part { return Part{name: name, children: children} }

// List returns an array: an element with an <item> for each value.
func List[T Scalar](name string, values ...T) Part {
	list := Part{name: name}
	for _, value := range values {
		list.children = append(list.children, Value("item", value))
	}
	return list
}

// Auth puts username, password and companyId, with which most operations start, before parts.
func Auth(parts ...Part) []Part {
	return append([]Part{Value("username", Login), Value("password", Password), Value("companyId", Company)}, parts...)
}

// checkParts refuses text that XML cannot carry, which the encoder would silently replace.
func checkParts(parent Part) error {
	for i, p := range parent.children {
		if bad := servertext.NotXML(p.text); bad != "" {
			return fluig.Errorf(fluig.ErrInvalid, "%s holds %s; SOAP cannot send that", parent.describe(i), bad).WithHint("remove that character")
		}
		if err := checkParts(p); err != nil {
			return err
		}
	}
	return nil
}

// describe names a child as its user knows it. An <item> has no name of its own.
func (p Part) describe(child int) string {
	name := p.children[child].name
	switch {
	case name == "item" && p.name == "item": // a pair of a field and its value
		return fmt.Sprintf("field %q", p.children[0].text)
	case name == "item":
		return "a value of <" + p.name + ">"
	}
	if i := slices.IndexFunc(p.children, func(sibling Part) bool { return sibling.name == "eventId" }); i >= 0 {
		return fmt.Sprintf("event %q", p.children[i].text)
	}
	return "<" + name + ">"
}
