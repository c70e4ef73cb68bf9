// Package spelling finds what a person probably meant to type.
package spelling

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold drops letter case and accents, so that "Não" and "nao" become equal.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

// Distance counts the letters to add, remove or replace to turn a into b, after [Fold].
func Distance(a, b string) int {
	target := []rune(Fold(b))
	row := make([]int, len(target)+1)
	for i := range row {
		row[i] = i
	}
	for _, letter := range Fold(a) {
		diagonal := row[0]
		row[0]++
		for i, other := range target {
			replace := diagonal
			if letter != other {
				replace++
			}
			diagonal, row[i+1] = row[i+1], min(replace, row[i]+1, row[i+1]+1)
		}
	}
	return row[len(target)]
}

// Nearest returns the candidate that is closest to name, or "" if none is close.
func Nearest(name string, candidates []string) (nearest string) {
	limit := max(2, len(name)/3)
	for _, candidate := range candidates {
		if max(len(name)-len(candidate), len(candidate)-len(name)) > 2*limit { // an accented letter takes two bytes
			continue
		}
		if distance := Distance(name, candidate); distance <= limit && distance < len(name) {
			nearest, limit = candidate, distance-1
		}
	}
	return nearest
}
