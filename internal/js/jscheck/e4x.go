package jscheck

import "strings"

// e4x masks the E4X construct at the current position and reports whether there was one.
func (s *scanner) e4x() bool {
	rest := s.rest()
	switch {
	case strings.HasPrefix(rest, ".@["):
		return s.replace("  ", "")
	case strings.HasPrefix(rest, "::["):
		return s.replace("  ", "")
	case strings.HasPrefix(rest, "..") && s.peek(2) != '.', strings.HasPrefix(rest, "::"):
		return s.replace(". ", ".")
	case strings.HasPrefix(rest, ".(") && s.last != "?":
		return s.replace(" ", "")
	case strings.HasPrefix(rest, "@*"):
		return s.replace("__", "")
	case rest[0] == '@' && isWord(s.peek(1)):
		return s.replace("_", ".")
	case rest[0] == '*' && (s.last == "." || strings.HasPrefix(rest, "*::")):
		return s.replace("_", "")
	case rest[0] == '<' && s.operand && !s.noXML:
		return s.xmlLiteral()
	}
	return false
}

func (s *scanner) replace(text, last string) bool {
	s.pos += copy(s.masked[s.pos:], text)
	s.operand, s.last = false, last
	return true
}

// defaultNamespace turns "default xml namespace = x" into an assignment.
func (s *scanner) defaultNamespace(start int) {
	const longest = 40
	words := strings.Fields(s.src[s.pos:min(s.pos+longest, len(s.src))])
	if len(words) >= 2 && words[0] == "xml" && strings.HasPrefix(words[1], "namespace") {
		s.pos += strings.Index(s.rest(), "xml") + len("xml")
		s.blank(start, s.pos)
	}
}

func (s *scanner) xmlLiteral() bool {
	if next := s.peek(1); !isWord(next) && !strings.ContainsRune(">{!?", rune(next)) {
		return false
	}
	size := xmlLength(s.rest())
	if size < 0 {
		s.noXML = true
		return false
	}
	s.blank(s.pos, s.pos+size)
	copy(s.masked[s.pos:], "[")
	s.pos += size
	s.masked[s.pos-1] = ']'
	s.value()
	return true
}

// xmlLength measures the element at the start of text. It is -1 if the element never closes.
func xmlLength(text string) int {
	for at, depth := 0, 0; ; {
		size, change := xmlTag(text[at:])
		if size < 0 {
			return -1
		}
		at += size
		if depth += change; depth <= 0 {
			return at
		}
		next := indexOutsideCode(text[at:], '<', false)
		if next < 0 {
			return -1
		}
		at += next
	}
}

// xmlTag measures one tag and says how it changes the depth.
func xmlTag(text string) (size, change int) {
	for _, pair := range [...][2]string{{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}} {
		if strings.HasPrefix(text, pair[0]) {
			end := strings.Index(text, pair[1])
			if end < 0 {
				return -1, 0
			}
			return end + len(pair[1]), 0
		}
	}
	switch end := indexOutsideCode(text, '>', true); {
	case end < 0:
		return -1, 0
	case text[1] == '/':
		return end + 1, -1
	case text[end-1] == '/':
		return end + 1, 0
	default:
		return end + 1, 1
	}
}

// indexOutsideCode finds want outside {expressions} and, within a tag, outside quotes.
func indexOutsideCode(text string, want byte, inTag bool) int {
	var quote byte
	braces := 0
	for i := range len(text) {
		switch c := text[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case (c == '"' || c == '\'') && (inTag || braces > 0):
			quote = c
		case c == '{':
			braces++
		case c == '}' && braces > 0:
			braces--
		case c == want && braces == 0:
			return i
		}
	}
	return -1
}
