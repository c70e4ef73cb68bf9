package jscheck

import (
	"fmt"
	"sort"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// characters reports, once a line, what a server cannot store. Losing a character of a
// comment changes no behaviour, so that is only a warning.
func characters(source string, comments []span, lines lineIndex) []Problem {
	var problems []Problem
	for at, r := range source {
		problem := Problem{Rule: RuleCharacter}
		switch {
		case r < ' ' && r != '\t' && r != '\n' && r != '\r':
			problem.Message = fmt.Sprintf("the control character %U cannot be sent in XML; remove it or write %s", r, escape(r))
		case r < utf8.RuneSelf || servertext.Storable(r):
			continue
		case r == utf8.RuneError:
			problem.Message, problem.Warning = "U+FFFD marks a character that was already lost; type it again", true
		default:
			problem.Message = fmt.Sprintf("a Windows-1252 database stores %#U as ?; write %s", r, escape(r))
			next := sort.Search(len(comments), func(i int) bool { return comments[i].end > at })
			problem.Warning = next < len(comments) && comments[next].start <= at
		}
		problem.Line = lines.at(at)
		if n := len(problems); n == 0 || problems[n-1].Line != problem.Line || problems[n-1].Warning && !problem.Warning {
			problems = append(problems, problem)
		}
	}
	return problems
}

func escape(r rune) string {
	text := ""
	for _, unit := range utf16.AppendRune(nil, r) {
		text += fmt.Sprintf(`\u%04X`, unit)
	}
	return text
}
