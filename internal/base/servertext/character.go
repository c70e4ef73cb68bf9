package servertext

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// NotXML describes the first character of text that XML cannot carry. It is empty when there is none.
func NotXML(text string) string {
	for offset, r := range text {
		what := ""
		switch {
		case r == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)):
			what = fmt.Sprintf("the byte 0x%02X, which is not UTF-8,", text[offset])
		case (r < ' ' && r != '\t' && r != '\n' && r != '\r') || r == 0xFFFE || r == 0xFFFF:
			what = fmt.Sprintf("the control character %U", r)
		default:
			continue
		}
		line := text[strings.LastIndexByte(text[:offset], '\n')+1 : offset]
		return fmt.Sprintf("%s at line %d, column %d", what, 1+strings.Count(text[:offset], "\n"), 1+utf8.RuneCountInString(line))
	}
	return ""
}

// UnreadableJSON names the member whose text holds a byte that is not UTF-8, or a raw control
// character. It returns nil if the document has no such text.
func UnreadableJSON(document []byte) error {
	if bytes.IndexAny(document, "{[") != 0 {
		return nil
	}
	// A card is a list of {"fieldId": name, "value": text}, so there the name is the text before.
	var member, field, previous string
	for rest := document; ; {
		_, text, found := bytes.Cut(rest, []byte(`"`))
		end := 0
		for ; end < len(text) && text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		if !found || end >= len(text) {
			return nil
		}
		text, rest = text[:end], text[end+1:]
		switch bad := NotXML(string(text)); {
		case bad != "" && member == "value" && field != "":
			return fmt.Errorf("field %q holds %s", field, bad)
		case bad != "" && member != "":
			return fmt.Errorf("member %q holds %s", member, bad)
		case bad != "":
			return fmt.Errorf("a text holds %s", bad)
		}
		_ = json.Unmarshal([]byte(`"`+string(text[:min(len(text), 200)])+`"`), &previous) // only short names matter
		if bytes.HasPrefix(bytes.TrimSpace(rest[:min(len(rest), 8)]), []byte(":")) {
			member = previous
		} else if member == "fieldId" || member == "field" {
			field = previous
		}
	}
}

// UnreadableXML names the field or element in which decoder meets a character that XML does not
// allow. It returns nil if the document is readable, or is broken in some other way.
func UnreadableXML(decoder *xml.Decoder) error {
	var open []string
	var text, sibling string
	for {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			open, text = append(open, token.Name.Local), ""
		case xml.CharData:
			text += string(token)
		case xml.EndElement:
			open, sibling, text = open[:len(open)-1], strings.TrimSpace(text), ""
		}
		if err == nil {
			continue
		}
		syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
		if !isSyntax || len(open) == 0 || (!strings.Contains(syntax.Msg, "character") && !strings.Contains(syntax.Msg, "UTF-8")) {
			return nil
		}
		// A card is a list of <item><item>name</item><item>value</item></item>.
		if strings.HasSuffix(strings.Join(open, "/"), "item/item") && sibling != "" {
			return fmt.Errorf("field %q holds a character that XML cannot carry (%s)", sibling, syntax.Msg)
		}
		for len(open) > 1 && open[len(open)-1] == "item" {
			open = open[:len(open)-1]
		}
		return fmt.Errorf("<%s> holds a character that XML cannot carry (%s)", open[len(open)-1], syntax.Msg)
	}
}
