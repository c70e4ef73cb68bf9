package java

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

var patternDialect = strings.NewReplacer(`\\`, `\\`, `\p{InCombiningDiacriticalMarks}`, `[\x{300}-\x{36f}]`, `\p{ASCII}`, `\x00-\x7f`)

var unicodeEscape = lazy.Regexp(`\\u([0-9a-fA-F]{4})`)

// compilePattern reads a Java regular expression with Go's engine, which has no look-around and no back reference.
func compilePattern(pattern string) *regexp.Regexp {
	compiled, err := regexp.Compile(unicodeEscape().ReplaceAllString(patternDialect.Replace(pattern), `\x{$1}`))
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		if bad.Code == syntax.ErrMissingParen || bad.Code == syntax.ErrUnexpectedParen || bad.Code == syntax.ErrMissingBracket ||
			bad.Code == syntax.ErrMissingRepeatArgument || bad.Code == syntax.ErrTrailingBackslash {
			Raise("java.util.regex.PatternSyntaxException", bad.Error())
		}
		panic(Unsupported("the Java regular expression " + pattern))
	}
	return compiled
}

var groupReference = lazy.Regexp(`\\.|\$\d`)

// replacePattern replaces count matches, or all of them for -1.
func replacePattern(pattern *regexp.Regexp, s, with string, count int) string {
	template := groupReference().ReplaceAllStringFunc(with, func(found string) string {
		if found[0] == '$' {
			return "${" + found[1:] + "}"
		}
		return strings.ReplaceAll(found[1:], "$", "$$")
	})
	var out []byte
	end := 0
	for _, match := range pattern.FindAllStringSubmatchIndex(s, count) {
		out, end = pattern.ExpandString(append(out, s[end:match[0]]...), template, s, match), match[1]
		checkLength(float64(len(out)))
	}
	return string(out) + s[end:]
}
