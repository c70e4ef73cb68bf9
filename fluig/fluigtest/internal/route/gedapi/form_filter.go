package gedapi

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// cardFilter is a $filter expression: alternatives, each a list of comparisons that must all hold.
type cardFilter [][]cardComparison

type cardComparison struct{ field, operator, value string }

var comparisonPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(\w+)(?:\[\w+\])?\s+(eq|ne|ge|le)\s+'([^']*)'\s*(and\s|or\s|$)`)
})

// parseCardFilter follows the published rules, which give no way to escape a quote.
func parseCardFilter(text string) (cardFilter, error) {
	filter := cardFilter{nil}
	for more := text != ""; more; {
		match := comparisonPattern().FindStringSubmatch(text)
		if match == nil {
			return nil, fmt.Errorf("invalid filter near %q", text)
		}
		last := len(filter) - 1
		filter[last] = append(filter[last], cardComparison{match[1], match[2], match[3]})
		if strings.HasPrefix(match[4], "or") {
			filter = append(filter, nil)
		}
		text, more = text[len(match[0]):], match[4] != ""
	}
	return filter, filter.check()
}

func (f cardFilter) check() error {
	for _, all := range f {
		has := func(operator string) bool {
			return slices.ContainsFunc(all, func(c cardComparison) bool { return c.operator == operator })
		}
		if has("ge") != has("le") {
			return errors.New("ge and le must be used together")
		}
		if has("ne") && len(f) > 1 {
			return errors.New("ne cannot be used with or")
		}
	}
	return nil
}

func (f cardFilter) matches(values map[string]string) bool {
	return slices.ContainsFunc(f, func(all []cardComparison) bool {
		return !slices.ContainsFunc(all, func(c cardComparison) bool { return !c.holds(values[c.field]) })
	})
}

func (c cardComparison) holds(value string) bool {
	switch c.operator {
	case "ne":
		return value != c.value
	case "ge":
		return value >= c.value
	case "le":
		return value <= c.value
	}
	pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(c.value), "%", ".*") + "$"
	matched, _ := regexp.MatchString(pattern, value)
	return matched
}
