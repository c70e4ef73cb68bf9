package check

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja/ast"
	"golang.org/x/text/encoding/charmap"

	"github.com/go-fluig/go-fluig/internal/base/servertext"
	"github.com/go-fluig/go-fluig/internal/js"
)

var syntax = &Rule{
	Name: "syntax", Level: Error,
	Finds: "A script that is not JavaScript. Rhino's `for each`, E4X and Java calls pass.",
	Why:   "A dataset is refused. A form or process is stored, and then fails each time that it is used.",
	Fix:   "Correct the line, or the one before it.",
	run: func(u *unit, found report) {
		for _, s := range u.broken {
			if lines := s.lineStarts(); s.condition == nil {
				found(s.atOffset(lines[min(s.fault.Line, len(lines))-1]), "%s", s.fault.Message)
			}
		}
	},
}

var character = &Rule{
	Name: "character", Level: Error,
	Finds: "A character outside Windows-1252. In a comment, or in text that is already damaged, it is a warning.",
	Why:   "Most Fluig databases store it as `?`.",
	Fix:   "Write it as a `\\u` escape. In a string, `--fix` does that.",
	run: eachScript(func(s *script, found report) {
		if s.condition == nil {
			s.findCharacters(found)
		}
	}),
}

// findCharacters reports once a line, or twice if a warning comes before an error.
func (s *script) findCharacters(found report) {
	lastLine, lastMild := 0, false
	for at, r := range s.Text {
		message, mild := "", false
		switch {
		case r < ' ' && r != '\t' && r != '\n' && r != '\r':
			message = fmt.Sprintf("the control character %U cannot be sent in XML; remove it or write %s", r, escape(r))
		case r < utf8.RuneSelf || servertext.Storable(r):
			continue
		case r == utf8.RuneError:
			message, mild = "U+FFFD marks a character that was already lost; type it again", true
		case r <= 0x9F:
			message, mild = fmt.Sprintf("%U is left from a wrong conversion, and a Windows-1252 database stores it as ?; type the text again", r), true
		default:
			message = fmt.Sprintf("a Windows-1252 database stores %#U as ?; write %s", r, escape(r))
			comments := s.tree.Comments
			next := sort.Search(len(comments), func(i int) bool { return comments[i].End > at })
			mild = next < len(comments) && comments[next].Start <= at
		}
		if line := s.tree.LineAt(at); line != lastLine || lastMild && !mild {
			lastLine, lastMild = line, mild
			if f := found(s.atOffset(at), "%s", message).mildIf(mild); !mild {
				s.escapeString(f, at)
			}
		}
	}
}

// escapeString corrects the whole string literal around an offset, if there is one.
func (s *script) escapeString(f *Finding, offset int) {
	if s.literals == nil {
		for _, n := range s.scopes.Nodes {
			if is[*ast.StringLiteral](n.Node) {
				s.literals = append(s.literals, s.tree.Span(n.Node))
			}
		}
		slices.SortFunc(s.literals, func(a, b js.Span) int { return a.Start - b.Start })
	}
	i := sort.Search(len(s.literals), func(i int) bool { return s.literals[i].Start > offset }) - 1
	if i < 0 || s.literals[i].End <= offset || !strings.ContainsRune(`"'`, rune(s.Text[s.literals[i].Start])) {
		return
	}
	var text strings.Builder
	span, afterBackslash := s.literals[i], false
	for _, r := range s.Text[span.Start:span.End] {
		switch {
		case r == '\t' || r == '\n' || r == '\r' || r == utf8.RuneError || r >= ' ' && servertext.Storable(r):
			text.WriteRune(r)
		case afterBackslash:
			return
		default:
			text.WriteString(escape(r))
		}
		afterBackslash = r == '\\' && !afterBackslash
	}
	s.correct(f, span, text.String())
}

func escape(r rune) string {
	text := ""
	for _, unit := range utf16.AppendRune(nil, r) {
		text += fmt.Sprintf(`\u%04X`, unit)
	}
	return text
}

var garbledText = &Rule{
	Name: "garbled-text", Level: Error,
	Finds: "UTF-8 text that was read as Windows-1252, such as `SeÃ§Ã£o`. It is an error when the encoding that you chose does the damage, and a warning when the file already holds it outside comments.",
	Why:   "Users see the garbled text, and comparisons with the right text fail.",
	Fix:   "Set the encoding only for the files that need it, under `[encodings]` in fluig.toml. Or type the text again.",
	run: func(u *unit, found report) {
		for i := range u.Scripts {
			findGarbled(&u.Scripts[i], found)
		}
		for i, file := range u.Files {
			if isPage(file.Name) {
				findGarbled(&u.Files[i], found)
			}
		}
	},
}

// commentPattern finds the comments of a page or a script, well enough to leave them alone.
var commentPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s:<!--.*?-->|/\*.*?\*/)|(?:^|[\s;{})])//[^\r\n]*`)
})

// findGarbled reports the first place in a file.
func findGarbled(source *Source, found report) {
	var (
		lines    js.Lines
		comments [][]int
		raw      []byte
	)
	for offset := 0; ; offset++ {
		// Accented letters and signs start with the byte C3 or C2 in UTF-8, which become Ã and Â: both start with C3.
		next := strings.IndexByte(source.Text[offset:], 0xC3)
		if next < 0 {
			return
		}
		offset += next
		garbled, meant := garbledAt(source.Text[offset:])
		if garbled == "" {
			continue
		}
		if lines == nil {
			lines, comments = js.LinesOf(source.Text), commentPattern().FindAllStringIndex(source.Text, -1)
			if source.Raw != nil {
				raw = source.Raw()
			}
		}
		for len(comments) > 0 && comments[0][1] <= offset {
			comments = comments[1:]
		}
		at, misread := placeIn(source, lines, offset), isMisread(raw, garbled, meant)
		raw = nil // one place is enough to tell
		switch {
		case misread:
			found(at, "the file is UTF-8 but was read in another encoding, so %q would be stored as %q; set the encoding only for the files that need it", meant, garbled)
		case len(comments) > 0 && comments[0][0] <= offset:
			offset = comments[0][1] - 1
			continue
		case strings.Contains(at.text, "replace"): // the script repairs such text itself
			next := strings.IndexAny(source.Text[offset:], "\r\n")
			if offset += next; next >= 0 {
				continue
			}
		default:
			found(at, "%q is %q after a wrong conversion, and users will see it so; type it again, here and in the rest of the file", garbled, meant).mildIf(true)
		}
		return
	}
}

func isMisread(raw []byte, garbled, meant string) bool {
	return utf8.Valid(raw) && bytes.Contains(raw, []byte(meant)) && !bytes.Contains(raw, []byte(garbled))
}

// garbledAt returns the characters at the start of text whose Windows-1252 bytes are one character in UTF-8.
func garbledAt(text string) (garbled, meant string) {
	var encoded []byte
	for at, r := range text {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if r >= 0x80 && r <= 0x9F { // as ISO-8859-1 reads those bytes
			b, ok = byte(r), true
		}
		if encoded = append(encoded, b); !ok || !utf8.FullRune(encoded) {
			if ok {
				continue
			}
			break
		}
		// Only what Portuguese and Spanish text holds: "IRMÃ”" is a word before a quotation mark.
		if letter, _ := utf8.DecodeRune(encoded); strings.ContainsRune("áàâãçéêíñóôõúüÁÀÂÃÇÉÊÍÑÕÚºª°–—“”", letter) {
			return text[:at+utf8.RuneLen(r)], string(letter)
		}
		break
	}
	return "", ""
}

var truncatedText = &Rule{
	Name: "truncated-text", Level: Warning, Strict: true,
	Finds: "The notice that a tool puts at the end of a text that it has cut.",
	Why:   "A deploy refuses the file, since saving it would lose the rest.",
	Fix:   "Get the whole file again, with `fluig pull`.",
	run: func(u *unit, found report) {
		for _, source := range slices.Concat(u.Scripts, u.Files) {
			if at := servertext.IndexCut(source.Text); at >= 0 {
				found(placeIn(&source, js.LinesOf(source.Text), at), "the text was cut here, so a deploy refuses it; get the whole file again")
			}
		}
	},
}

var passwordLiteral = &Rule{
	Name: "password-literal", Level: Warning,
	Finds: "A literal given to something named like a password.",
	Why:   "Anyone who can read the script, or its history, can read the password.",
	Fix:   "Keep it in a registered service or a data source.",
	run: eachScript(func(s *script, found report) {
		for _, n := range s.scopes.Nodes {
			var target, value ast.Expression
			switch n := n.Node.(type) {
			case *ast.Binding:
				target, value = n.Target, n.Initializer
			case *ast.AssignExpression:
				target, value = n.Left, n.Right
			case *ast.PropertyKeyed:
				target, value = n.Key, n.Value
			case *ast.CallExpression:
				if len(n.ArgumentList) == 1 && strings.HasPrefix(nameOf(n.Callee), "set") {
					target, value = n.Callee, n.ArgumentList[0]
				}
			}
			// The message never repeats the literal. @@NAME@@ is a value that the deploy puts in.
			if text, _ := literalText(value); text != "" && !strings.HasPrefix(text, "@@") && namesSecret(nameOf(target)) {
				found(s.at(value), "%s holds a literal password; anyone who can read the script, or its history, can read it", nameOf(target))
			}
		}
	}),
}

func namesSecret(name string) bool {
	name = strings.ToLower(name)
	return name == "pass" || slices.ContainsFunc([]string{"password", "passwd", "pwd", "senha", "secret"},
		func(word string) bool { return strings.HasSuffix(name, word) })
}
