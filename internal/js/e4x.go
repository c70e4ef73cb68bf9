package js

import (
	"strconv"
	"strings"
)

// item names the element that an E4X filter is testing.
const item = Runtime + "_item"

// e4x lowers the E4X construct at the current position, and reports whether there was one.
func (s *scanner) e4x() bool {
	switch rest := s.rest(); {
	case rest[0] == '<':
		return s.operand && !s.noXML && s.xmlLiteral()
	case rest[0] != '.':
		return s.operand && s.selector(0, item+"[", "]")
	case s.operand:
		return false
	case strings.HasPrefix(rest, ".("):
		s.pos += 2
		s.replace(s.pos-2, ".__filter(function ("+item+") { with ("+item+") return (")
		s.push(bracket{closer: ")})"})
		return true
	case strings.HasPrefix(rest, ".."):
		return s.selector(2, ".descendants(", ")")
	}
	return s.selector(1, "[", "]")
}

// selector lowers what follows the dots, such as @id, * or ns::name, to its key between before and after.
func (s *scanner) selector(dots int, before, after string) bool {
	text, attribute := strings.CutPrefix(s.rest()[dots:], "@")
	name := xmlName(text)
	text, qualified := strings.CutPrefix(text[len(name):], "::")
	if !attribute && !qualified && dots != 2 && (name != "*" || dots == 0) {
		return false
	}
	if attribute {
		before += `"@"+`
	}
	if qualified {
		before, after = before+Runtime+".qname("+strings.Replace(name, "*", `"*"`, 1)+",", ")"+after
		name = xmlName(text)
		text = text[len(name):]
	}
	start := s.pos
	switch {
	case name != "":
		s.pos = len(s.src) - len(text)
		s.replace(start, before+`"`+name+`"`+after)
		s.value()
	case strings.HasPrefix(text, "["):
		s.pos = len(s.src) - len(text) + 1
		s.replace(start, before+"(")
		s.push(bracket{closer: ")" + after})
	default:
		return false
	}
	return true
}

func xmlName(text string) string {
	if strings.HasPrefix(text, "*") {
		return "*"
	}
	return firstWord(text)
}

// defaultNamespace turns "default xml namespace = x" into an assignment.
func (s *scanner) defaultNamespace(start int) {
	rest, isXML := strings.CutPrefix(strings.TrimLeft(s.rest(), " \t"), "xml")
	if rest, found := strings.CutPrefix(strings.TrimLeft(rest, " \t"), "namespace"); isXML && found {
		s.pos = len(s.src) - len(rest)
		s.replace(start, Runtime+".namespace")
	}
}

// xmlLiteral is how far the reading of an XML literal has come.
type xmlLiteral struct {
	depth   int
	inTag   bool
	closing bool // the tag is an end tag
}

func (s *scanner) xmlLiteral() bool {
	constructor := "new XML("
	if next := s.peek(1); next == '>' {
		constructor = "new XMLList("
	} else if !isWord(next) && !strings.ContainsRune("{!?", rune(next)) {
		return false
	}
	return s.xmlText(s.pos, constructor, &xmlLiteral{})
}

// xmlText lowers the text of a literal to a string, up to its end or its next {expression}.
func (s *scanner) xmlText(start int, before string, literal *xmlLiteral) bool {
	size, ended := literal.read(s.rest())
	if size < 0 {
		s.noXML = true
		return false
	}
	text := s.rest()[:size]
	s.pos += size
	if ended {
		s.replace(start, before+strconv.Quote(text)+")")
		s.value()
		return true
	}
	escape := "content"
	if strings.HasSuffix(strings.TrimSpace(text), "=") && literal.inTag {
		escape = "attribute"
	}
	s.pos++
	s.replace(start, before+strconv.Quote(text)+"+"+Runtime+"."+escape+"(")
	s.push(bracket{xml: literal})
	return true
}

// read measures text up to the next { or to the end of the literal. The size is -1 if neither comes.
func (l *xmlLiteral) read(text string) (size int, ended bool) {
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == '{':
			return at, false
		case l.inTag && (c == '"' || c == '\''):
			end := strings.IndexByte(text[at+1:], c)
			if end < 0 {
				return -1, false
			}
			at += end + 1
		case l.inTag && c == '>':
			if l.inTag = false; l.closing {
				l.depth--
			} else if at == 0 || text[at-1] != '/' {
				l.depth++
			}
		case !l.inTag && c == '<':
			skip := opaqueLength(text[at:])
			if skip < 0 {
				return -1, false
			}
			l.inTag, l.closing = skip == 0, strings.HasPrefix(text[at:], "</")
			at += max(0, skip-1)
		}
		if !l.inTag && l.depth <= 0 {
			return at + 1, true
		}
	}
	return -1, false
}

// opaqueLength measures a comment, CDATA section or instruction. It is 0 for a tag, and -1 for one that never closes.
func opaqueLength(text string) int {
	for _, pair := range [...][2]string{{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}} {
		if strings.HasPrefix(text, pair[0]) {
			if end := strings.Index(text, pair[1]); end >= 0 {
				return end + len(pair[1])
			}
			return -1
		}
	}
	return 0
}
