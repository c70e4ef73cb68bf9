package dataset

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// Op is the comparison that a [Filter] makes.
type Op string

// The comparisons. In the value of Contains, Starts and Ends, Fluig reads % and
// _ as wildcards and has no way to escape them.
const (
	Equals    Op = "eq"
	NotEquals Op = "ne" // excludes rows even under [Query.Any]
	Contains  Op = "contains"
	Starts    Op = "starts"
	Ends      Op = "ends"
	Between   Op = "between" // includes both ends
)

// Filter is a condition on one column.
type Filter struct {
	Field string
	Op    Op
	Value string
	To    string // upper end, for Between only
}

const filterForms = "write FIELD=VALUE, FIELD!=VALUE, 'FIELD contains TEXT', 'FIELD starts TEXT', 'FIELD ends TEXT' or 'FIELD between LOW and HIGH'"

// operators are tried in this order at each position; the leftmost match wins.
// An empty op marks a spelling that users try and Fluig cannot evaluate.
var operators = []struct {
	text string
	op   Op
}{
	{"!=", NotEquals}, {"<>", NotEquals}, {"^=", Starts}, {"$=", Ends}, {"*=", Contains}, {"~=", Contains},
	{"==", Equals}, {"=~", ""}, {"=>", ""}, {"=<", ""}, {"!~", ""}, {"<", ""}, {">", ""}, {"=", Equals}, {"~", Contains},
	{" not ", ""}, {" contains ", Contains}, {" starts with ", Starts}, {" starts ", Starts},
	{" ends with ", Ends}, {" ends ", Ends}, {" between ", Between},
}

// ParseFilter reads a filter as people type it:
//
//	uf=SP
//	uf!=SP
//	name contains silva    (or name~silva)
//	name starts Ana        (or name^=Ana)
//	email ends .br         (or email$=.br)
//	due between 2026-01-01 and 2026-01-31
//
// Spaces around a value are dropped. Single or double quotes around it keep it as it is.
func ParseFilter(text string) (Filter, error) {
	f, err := splitFilter(text)
	if err == nil {
		err = f.validate()
	}
	if err != nil {
		return Filter{}, fluig.Errorf(fluig.ErrInvalid, "filter %q: %w", text, err).WithHint(filterForms)
	}
	return f, nil
}

func splitFilter(text string) (Filter, error) {
	for i := range len(text) {
		for _, o := range operators {
			if !hasPrefixFold(text[i:], o.text) {
				continue
			}
			f, rest := Filter{Field: strings.TrimSpace(text[:i]), Op: o.op}, strings.TrimSpace(text[i+len(o.text):])
			switch o.op {
			case "":
				return f, fmt.Errorf("Fluig has no %q comparison", strings.TrimSpace(o.text))
			case Between:
				rest, f.To = splitRange(rest)
			default:
			}
			f.Value, f.To = unquote(rest), unquote(f.To)
			return f, nil
		}
	}
	return Filter{}, errors.New("it has no comparison")
}

// splitRange cuts at the first "and" or ".." that is not inside the lower end's quotes.
func splitRange(text string) (low, high string) {
	start := 0
	if text != "" && isQuote(text[0]) {
		start = strings.IndexByte(text[1:], text[0]) + 1
	}
	for _, separator := range []string{" and ", ".."} {
		for i := start; i < len(text); i++ {
			if hasPrefixFold(text[i:], separator) {
				return text[:i], text[i+len(separator):]
			}
		}
	}
	return text, ""
}

func hasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func unquote(value string) string {
	value = strings.TrimSpace(value)
	if last := len(value) - 1; last > 0 && isQuote(value[0]) && value[last] == value[0] {
		return value[1:last]
	}
	return value
}

func (f Filter) validate() error {
	if strings.TrimSpace(f.Field) == "" {
		return errors.New("it names no field")
	}
	switch f.Op {
	case Equals, NotEquals:
	case Contains, Starts, Ends:
		if f.Value == "" {
			return fmt.Errorf("%s needs some text, or it would match every row", f.Op)
		}
	case Between:
		if f.Value == "" || f.To == "" {
			return errors.New("between needs both ends")
		}
		return nil
	default:
		return fmt.Errorf("the comparison %q is not eq, ne, contains, starts, ends or between", f.Op)
	}
	if f.To != "" {
		return fmt.Errorf("only between takes an upper end, not %s", f.Op)
	}
	return nil
}

func (f Filter) constraint(kind ConstraintType) Constraint {
	c := Constraint{Field: f.Field, Initial: f.Value, Final: f.To, Type: kind}
	switch f.Op {
	case NotEquals:
		c.Type = MustNot
	case Contains:
		c.Initial, c.Like = "%"+f.Value+"%", true
	case Starts:
		c.Initial, c.Like = f.Value+"%", true
	case Ends:
		c.Initial, c.Like = "%"+f.Value, true
	default:
	}
	return c
}
