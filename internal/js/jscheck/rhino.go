package jscheck

import "strings"

// scanner walks a script's tokens and overwrites Rhino's own syntax with standard
// JavaScript of the same length, so that offsets and lines stay true.
type scanner struct {
	src            string
	masked         []byte
	tooDeepAt      int
	trailingCommas []int
	comments       []span

	pos     int
	operand bool   // a value may start here, so / opens a regular expression and < opens XML
	last    string // the previous token, when it is a keyword or punctuation
	inNew   bool   // between new and its arguments
	noXML   bool   // an XML literal never closed, so looking for others would only repeat the search
	open    []bracket

	guardedEnd int // where the block of the latest conditional catch ended
	joinFrom   int // where the text that parts two catch blocks starts, while it is being read
}

// Marks that stand in for a token around the block of "catch (e if condition)".
const (
	guarded      = "guarded block"
	afterGuarded = "after guarded block"
)

type span struct{ start, end int }

type bracket struct {
	at    int
	owner string // the keyword that the bracket belongs to, or ` for a template's ${
	guard int    // where the condition of a conditional catch starts
}

func scan(source string) *scanner {
	s := &scanner{src: source, masked: []byte(source), tooDeepAt: -1, operand: true}
	for s.skipBlank(); s.pos < len(s.src) && s.tooDeepAt < 0; s.skipBlank() {
		s.token()
	}
	return s
}

func (s *scanner) rest() string { return s.src[s.pos:] }

func (s *scanner) peek(n int) byte {
	if s.pos+n < len(s.src) {
		return s.src[s.pos+n]
	}
	return 0
}

func (s *scanner) skipBlank() {
	for s.pos < len(s.src) {
		switch rest := s.rest(); {
		case rest[0] <= ' ':
			s.pos++
		case strings.HasPrefix(rest, "//"):
			s.comment(strings.IndexAny(rest, "\r\n"), 0)
		case strings.HasPrefix(rest, "/*"):
			s.comment(strings.Index(rest[2:], "*/"), 4)
		default:
			return
		}
	}
}

// comment moves past a comment, given the result of the search for its end.
func (s *scanner) comment(found, extra int) {
	end := len(s.src)
	if found >= 0 {
		end = s.pos + found + extra
	}
	s.comments, s.pos = append(s.comments, span{s.pos, end}), end
}

func (s *scanner) blank(from, to int) {
	for i := from; i < to; i++ {
		if s.masked[i] != '\n' && s.masked[i] != '\r' {
			s.masked[i] = ' '
		}
	}
}

func (s *scanner) value() { s.operand, s.last = false, "" }

func (s *scanner) token() {
	switch c := s.peek(0); {
	case isDigit(c):
		s.number()
	case isWord(c):
		s.word()
	case c == '"' || c == '\'' || c == '/' && s.operand:
		s.quoted(c)
	case c == '`':
		s.template()
	case c == '(' || c == '[' || c == '{':
		s.openBracket()
	case c == ')' || c == ']' || c == '}':
		s.closeBracket()
	case (c == '+' || c == '-') && s.peek(1) == c:
		s.pos += 2
	case s.e4x():
	default:
		s.punctuation()
	}
}

func (s *scanner) punctuation() {
	size := 1
	if strings.HasPrefix(s.rest(), "...") {
		size = 3
	} else if strings.HasPrefix(s.rest(), "<<") {
		size = 2
	}
	s.last, s.operand = s.src[s.pos:s.pos+size], true
	s.inNew = s.inNew && s.last == "."
	s.pos += size
}

func (s *scanner) number() {
	for dots := 0; isWord(s.peek(0)) || s.peek(0) == '.' && dots == 0; s.pos++ {
		if s.peek(0) == '.' {
			dots++
		}
	}
	s.value()
}

func (s *scanner) word() {
	start, previous := s.pos, s.last
	for isWord(s.peek(0)) {
		s.pos++
	}
	s.value()
	if previous == "." {
		return
	}
	switch word := s.src[start:s.pos]; word {
	case "each":
		if previous == "for" {
			s.blank(start, s.pos)
			s.last = previous
		}
	case "default":
		s.defaultNamespace(start)
	case "if", "for", "while", "with", "catch":
		s.last = word
		if word == "catch" && previous == afterGuarded {
			s.joinFrom = s.guardedEnd
		}
		if n := len(s.open); word == "if" && n > 0 && s.open[n-1].owner == "catch" {
			s.open[n-1].guard = start
		}
	case "new":
		s.inNew, s.operand = true, true
	case "return", "typeof", "case", "in", "else", "do", "throw", "void", "delete", "instanceof":
		s.operand = true
	}
}

// quoted skips a string or a regular expression.
func (s *scanner) quoted(quote byte) {
	inClass := false
	for s.pos++; s.pos < len(s.src); s.pos++ {
		c := s.peek(0)
		if c == '\n' || c == '\r' || c == quote && !inClass {
			s.pos++
			break
		}
		switch {
		case strings.HasPrefix(s.rest(), "\\\r\n"):
			s.pos += 2
		case c == '\\':
			s.pos++
		case quote == '/' && (c == '[' || c == ']'):
			inClass = c == '['
		}
	}
	s.value()
}

// template skips the text of a template literal, up to its end or its next ${.
func (s *scanner) template() {
	for s.pos++; s.pos < len(s.src) && s.peek(0) != '`'; s.pos++ {
		if s.peek(0) == '\\' {
			s.pos++
		} else if strings.HasPrefix(s.rest(), "${") {
			s.pos++
			s.push("`")
			return
		}
	}
	s.pos++
	s.value()
}

func (s *scanner) openBracket() {
	if s.peek(0) == '{' && s.joinFrom > 0 {
		// Standard JavaScript allows one catch, so the blocks of several become one.
		s.blank(s.joinFrom, s.pos+1)
		s.joinFrom = 0
	}
	switch {
	case s.peek(0) == '{' && s.last == guarded:
		s.push(guarded)
	case s.peek(0) != '(':
		s.push("")
	case s.inNew:
		s.push("new")
	default:
		s.push(s.last)
	}
}

func (s *scanner) push(owner string) {
	s.open = append(s.open, bracket{at: s.pos, owner: owner})
	if len(s.open) > maxDepth {
		s.tooDeepAt = s.pos
	}
	s.pos++
	s.operand, s.last, s.inNew = true, "", false
}

func (s *scanner) closeBracket() {
	var opened bracket
	if n := len(s.open); n > 0 {
		opened, s.open = s.open[n-1], s.open[:n-1]
	}
	if opened.owner == "`" {
		s.template()
		return
	}
	closer := s.peek(0)
	if closer == ')' && s.last == "," {
		s.trailingCommas = append(s.trailingCommas, s.pos)
	}
	s.pos++
	s.operand, s.last, s.inNew = closer == '}', "", false
	switch opened.owner {
	case "if", "for", "while", "with":
		s.operand = true
	case "catch":
		if opened.guard > 0 {
			s.blank(opened.guard, s.pos-1)
			s.last = guarded
		}
	case guarded:
		s.last, s.guardedEnd = afterGuarded, s.pos-1
	case "new":
		// new java.lang.Runnable() { run: ... } implements a Java interface.
		if strings.HasPrefix(strings.TrimLeft(s.rest(), " \t"), "{") {
			s.blank(opened.at, s.pos)
			s.masked[opened.at] = '+'
		}
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}
