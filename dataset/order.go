package dataset

import (
	"cmp"
	"strings"
	"unicode"
)

// collations are ways in which a server may compare two values.
var collations = [...]func(a, b string) int{
	strings.Compare,
	func(a, b string) int { return strings.Compare(foldForCollation(a), foldForCollation(b)) },
	func(a, b string) int { return strings.Compare(strings.ToUpper(a), strings.ToUpper(b)) },
	func(a, b string) int { return strings.Compare(withoutPunctuation(a), withoutPunctuation(b)) },
	compareNumbers,
}

// orderCheck notices rows that are in the order asked for under none of the collations.
type orderCheck struct {
	column     int // -1 when there is nothing to check
	descending bool
	previous   string
	ruledOut   [len(collations)]bool
}

// brokenBy takes the next value. Blanks may sort anywhere, and a date written
// with slashes does not sort as it reads.
func (o *orderCheck) brokenBy(value string) bool {
	if strings.TrimSpace(value) == "" || strings.Count(value, "/") == 2 {
		return false
	}
	first, second := cmp.Or(o.previous, value), value
	if o.previous = value; o.descending {
		first, second = second, first
	}
	broken := true
	for i, compare := range collations {
		o.ruledOut[i] = o.ruledOut[i] || compare(first, second) > 0
		broken = broken && o.ruledOut[i]
	}
	return broken
}

func withoutPunctuation(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, foldForCollation(text))
}

// compareNumbers compares as text what is not two numbers.
func compareNumbers(a, b string) int {
	x, aIsNumber := parseNumber(a)
	y, bIsNumber := parseNumber(b)
	if !aIsNumber || !bIsNumber {
		return strings.Compare(a, b)
	}
	return cmp.Compare(x, y)
}
