package js

import "strings"

// scanner walks the tokens of a script and lists the edits that turn Rhino's syntax into standard JavaScript.
type scanner struct {
	src            string
	edits          []edit
	keywords       map[int]string
	comments       []Span
	trailingCommas []int
	tooDeepAt      int

	pos     int
	operand bool   // a value may start here, so / opens a regular expression and < opens XML
	last    string // the previous token, when it is a keyword or punctuation
	inNew   bool   // between new and its arguments
	noXML   bool   // an XML literal never closed, so a search for others would only repeat the work
	open    []bracket
	next    bracket // what the next { carries
}

type bracket struct {
	owner  string // the keyword that the bracket belongs to, or ` for the ${ of a template
	closer string // replaces the closing bracket, if not empty
	start  int

	caught  string // the variable of a catch that has a condition
	catches int    // how many catches with a condition come before this one
	xml     *xmlLiteral
}

func scan(source string) *scanner {
	s := &scanner{src: source, keywords: map[int]string{}, tooDeepAt: -1, operand: true}
	for s.skipBlank(); s.pos < len(s.src) && s.tooDeepAt < 0; s.skipBlank() {
		s.token()
	}
	return s
}

func (s *scanner) rest() string { return s.src[min(s.pos, len(s.src)):] }

func (s *scanner) peek(n int) byte {
	if s.pos+n < len(s.src) {
		return s.src[s.pos+n]
	}
	return 0
}

// replace puts text in place of the source from start to the current position.
func (s *scanner) replace(start int, text string) {
	s.edits = append(s.edits, edit{Span: Span{start, s.pos}, text: text})
}

func (s *scanner) skipBlank() {
	for s.pos < len(s.src) {
		if s.src[s.pos] <= ' ' {
			s.pos++
		} else if size := commentLength(s.rest()); size > 0 {
			s.comments = append(s.comments, Span{s.pos, s.pos + size})
			s.pos += size
		} else {
			return
		}
	}
}

func commentLength(text string) int {
	end := 0
	if strings.HasPrefix(text, "//") {
		end = strings.IndexAny(text, "\r\n")
	} else if strings.HasPrefix(text, "/*") {
		if end = strings.Index(text[2:], "*/"); end >= 0 {
			end += len("/**/")
		}
	}
	if end < 0 {
		return len(text)
	}
	return end
}

// ahead returns the source from the next token on.
func (s *scanner) ahead() string {
	text := s.rest()
	for {
		text = strings.TrimLeft(text, " \t\r\n")
		size := commentLength(text)
		if size == 0 {
			return text
		}
		text = text[size:]
	}
}

func (s *scanner) value() { s.operand, s.last = false, "" }

func (s *scanner) token() {
	switch c := s.peek(0); {
	case isDigit(c):
		s.number()
	case s.e4x():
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
	default:
		s.punctuation()
	}
}

func (s *scanner) punctuation() {
	size := 1
	if rest := s.rest(); strings.HasPrefix(rest, "...") {
		size = 3
	} else if strings.HasPrefix(rest, "<<") {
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
	start, previous, word := s.pos, s.last, firstWord(s.rest())
	s.pos += len(word)
	s.value()
	if previous == "." {
		return
	}
	inside := &bracket{}
	if n := len(s.open); n > 0 {
		inside = &s.open[n-1]
	}
	switch word {
	case "each":
		if previous == "for" {
			s.replace(start, "")
			s.last = word
		}
	case "in":
		if s.operand = true; inside.owner == "each" && inside.closer == "" {
			s.replace(start, "of "+Runtime+".each(")
			inside.closer = "))"
		}
	case "if":
		if s.last = word; inside.owner == "catch" && inside.caught == "" {
			inside.caught = firstWord(strings.TrimSpace(s.src[inside.start+1 : start]))
			s.replace(start, ") { if (")
		}
	case "const", "let":
		// On Rhino a const belongs to its function, and the scripts of a process may each declare the same let.
		if next := s.ahead(); (word == "const" || len(s.open) == 0) && startsBinding(next) {
			s.keywords[start] = word
			s.replace(start, "var")
		}
	case "default":
		s.defaultNamespace(start)
	case "for", "while", "with", "catch":
		s.last = word
	case "new":
		s.inNew, s.operand = true, true
	case "return", "typeof", "case", "else", "do", "throw", "void", "delete", "instanceof":
		s.operand = true
	}
}

func startsBinding(text string) bool {
	word := firstWord(text)
	return word != "" && word != "in" && word != "instanceof" || strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
}

// quoted skips a string or a regular expression.
func (s *scanner) quoted(quote byte) {
	inClass := false
	for s.pos++; s.pos < len(s.src); s.pos++ {
		c := s.src[s.pos]
		if c == '\n' || c == '\r' || c == quote && !inClass {
			s.pos++
			break
		}
		switch {
		case c == '\\' && strings.HasPrefix(s.rest(), "\\\r\n"):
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
			s.pos += 2
			s.push(bracket{owner: "`"})
			return
		}
	}
	s.pos++
	s.value()
}

func (s *scanner) openBracket() {
	var opened bracket
	switch c := s.peek(0); {
	case c == '{':
		opened, s.next = s.next, bracket{}
	case c == '(' && s.inNew:
		opened.owner = "new"
	case c == '(':
		opened.owner, opened.catches, s.next = s.last, s.next.catches, bracket{}
	}
	s.pos++
	s.push(opened)
}

// push records the bracket that was just passed.
func (s *scanner) push(opened bracket) {
	opened.start = s.pos - 1
	if s.open = append(s.open, opened); len(s.open) > maxDepth {
		s.tooDeepAt = opened.start
	}
	s.operand, s.last, s.inNew = true, "", false
}

func (s *scanner) closeBracket() {
	var opened bracket
	if n := len(s.open); n > 0 {
		opened, s.open = s.open[n-1], s.open[:n-1]
	}
	start, closer := s.pos, s.peek(0)
	if opened.owner == "`" {
		s.template()
		return
	}
	if closer == ')' && s.last == "," {
		s.trailingCommas = append(s.trailingCommas, start)
	}
	s.pos++
	s.operand, s.last, s.inNew = closer == '}' && opened.closer == "", "", false
	if opened.owner == "each" && opened.closer == "" {
		opened.closer = "]" // there was no "in", and this makes the parser say so
	}
	switch opened.owner {
	case "if", "for", "each", "while", "with":
		s.operand = true
	case "catch":
		s.next = bracket{owner: "catch block", caught: opened.caught, catches: opened.catches}
	case "catch block":
		opened.closer = s.closeCatch(opened)
	case "new":
		// new java.lang.Runnable() { run: ... } passes the object as one more argument.
		if strings.HasPrefix(strings.TrimLeft(s.rest(), " \t"), "{") {
			opened.closer, s.next = ",", bracket{closer: "})"}
			if strings.TrimSpace(s.src[opened.start+1:start]) == "" {
				opened.closer = " "
			}
		}
	}
	if opened.xml != nil {
		s.xmlText(start, ")+", opened.xml)
	} else if opened.closer != "" {
		s.replace(start, opened.closer)
	}
}

// closeCatch ends the block of a catch. Standard JavaScript allows one catch and no condition, so
// "catch (e if c) {A} catch (f) {B}" becomes "catch (e) { if (c) {A} else try { throw e } catch (f) {B} }".
func (s *scanner) closeCatch(block bracket) string {
	switch {
	case block.caught != "" && firstWord(s.ahead()) == "catch":
		s.next = bracket{catches: block.catches + 1}
		return "} else try { throw " + block.caught + " }"
	case block.caught != "":
		return "} else throw " + block.caught + strings.Repeat("}", block.catches+1)
	case block.catches > 0:
		return strings.Repeat("}", block.catches+1)
	}
	return ""
}

func firstWord(text string) string {
	size := 0
	for size < len(text) && isWord(text[size]) {
		size++
	}
	return text[:size]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}
