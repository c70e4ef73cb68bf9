// Package kit holds the few helpers that every part of the stand-in uses.
package kit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// HasText is [strings.Contains] in any letter case.
func HasText(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// OrderBy compares items by a key.
func OrderBy[T any, K cmp.Ordered](key func(T) K) func(a, b T) int {
	return func(a, b T) int { return cmp.Compare(key(a), key(b)) }
}

// Map converts each item. The result is never nil.
func Map[T, V any](items []T, view func(T) V) []V {
	views := make([]V, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}

// Object is a JSON object in an answer.
type Object = map[string]any

// AtoiOr returns fallback for text that is not a number.
func AtoiOr(text string, fallback int) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return fallback
	}
	return n
}

// FindFirst returns the first match, or nil.
func FindFirst[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}
