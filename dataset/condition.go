package dataset

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"
)

// conditions notice rows that the server should have filtered out. Databases
// differ on case, accents and types, so a row breaks a condition only if it
// would under any of them.
type conditions []condition

type condition struct {
	Constraint
	column int // -1 when the field is a parameter rather than a column
	like   *regexp.Regexp
}

func newConditions(p plan, columns []string) conditions {
	var all conditions
	for _, constraint := range p.Constraints {
		c := condition{Constraint: constraint, column: indexFold(columns, constraint.Field)}
		if c.Like {
			pattern := c.Initial
			if c.Type != MustNot {
				pattern = foldForCollation(pattern)
			}
			pattern = strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "_")))
			if c.like, _ = regexp.Compile("(?s)^" + pattern + "$"); c.like == nil { // too large to compile
				c.column = -1
			}
		}
		all = append(all, c)
	}
	return all
}

// brokenBy returns the field of a condition that the row breaks, or "".
func (all conditions) brokenBy(cells []jsontext.Value) string {
	unmetShould, metShould := "", false
	for _, c := range all {
		passes := c.column < 0 || c.mayPass(cellText(cells[c.column]))
		switch {
		case c.Type != Should && !passes:
			return c.Field
		case c.Type == Should && passes:
			metShould = true
		case c.Type == Should:
			unmetShould = c.Field
		}
	}
	if metShould {
		return ""
	}
	return unmetShould
}

func (c condition) mayPass(value string) bool {
	switch {
	case c.Type == MustNot && c.Like:
		return !c.like.MatchString(value)
	case c.Type == MustNot:
		return value != c.Initial && value != c.Final
	case c.Like:
		return c.like.MatchString(foldForCollation(value))
	}
	low, high, loose := foldForCollation(c.Initial), foldForCollation(c.Final), foldForCollation(value)
	if low <= loose && loose <= high || c.Initial <= value && value <= c.Final {
		return true
	}
	number, isNumber := parseNumber(loose)
	lowest, lowIsNumber := parseNumber(low)
	highest, highIsNumber := parseNumber(high)
	if isNumber && lowIsNumber && highIsNumber {
		return lowest <= number && number <= highest
	}
	// A date may be asked for in one notation and returned in another, or with a time.
	if looksLikeISODate(high) && looksLikeISODate(loose) {
		return strings.HasPrefix(loose, high)
	}
	return looksLikeISODate(high) || strings.Count(high, "/") == 2
}

// foldForCollation drops what a database's collation may ignore.
func foldForCollation(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(strings.TrimSpace(text)))
}

func parseNumber(text string) (float64, bool) {
	switch text {
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil
}

func looksLikeISODate(text string) bool { return len(text) >= 10 && text[4] == '-' && text[7] == '-' }
