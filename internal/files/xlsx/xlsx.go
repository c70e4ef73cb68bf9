// Package xlsx reads the cells of a workbook as a spreadsheet displays them, with a decimal point.
//
// The usual library is not used, because its initialisation took a third of the time of every command.
package xlsx

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/net/html/charset"
)

// Book is an open workbook.
type Book struct {
	Sheets []Sheet

	parts    map[string]*zip.File // by name in lower case
	strings  []string
	formats  []numberFormat // by style
	from1904 bool
}

// Sheet is one of a workbook's tabs that has cells.
type Sheet struct {
	Name   string
	Hidden bool
	part   string
}

// Open reads all but the cells. shortDate, such as dd/mm/yyyy, is how to show a date whose format depends on the reader's country.
func Open(archive *zip.Reader, shortDate string) (*Book, error) {
	b := &Book{parts: map[string]*zip.File{}}
	for _, file := range archive.File {
		b.parts[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
	}
	root, err := b.links("")
	if err != nil {
		return nil, err
	}
	var workbook struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	main := root.ofType("officeDocument")
	if err := b.decode(main, &workbook); err != nil {
		return nil, err
	}
	parts, err := b.links(main)
	if err != nil {
		return nil, err
	}
	for _, sheet := range workbook.Sheets {
		if link := parts[sheet.Link]; path.Base(link.Type) != "chartsheet" {
			b.Sheets = append(b.Sheets, Sheet{sheet.Name, sheet.State != "" && sheet.State != "visible", link.Target})
		}
	}
	b.from1904 = workbook.Properties.From1904
	return b, cmp.Or(b.readStyles(parts.ofType("styles"), shortDate), b.readStrings(parts.ofType("sharedStrings")))
}

type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

type links map[string]link

func (l links) ofType(name string) string {
	for _, link := range l {
		if path.Base(link.Type) == name {
			return link.Target
		}
	}
	return ""
}

// links returns what a part points to, with whole names.
func (b *Book) links(part string) (links, error) {
	dir, name := path.Split(part)
	var list struct{ Relationship []link }
	err := b.decode(dir+"_rels/"+name+".rels", &list)
	byID := links{}
	for _, l := range list.Relationship {
		if !path.IsAbs(l.Target) {
			l.Target = path.Join(dir, l.Target)
		}
		l.Target = strings.TrimPrefix(l.Target, "/")
		byID[l.ID] = l
	}
	return byID, err
}

func (b *Book) read(part string, use func(*xml.Decoder) error) error {
	file := b.parts[strings.ToLower(part)]
	if file == nil {
		return fmt.Errorf("it has no part %q", part)
	}
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	decoder := xml.NewDecoder(content)
	decoder.CharsetReader = charset.NewReaderLabel // UTF-8 is usual, but not required
	if err := use(decoder); err != nil {
		return fmt.Errorf("%s: %w", part, err)
	}
	return nil
}

func (b *Book) decode(part string, out any) error {
	return b.read(part, func(d *xml.Decoder) error { return d.Decode(out) })
}

// eachStart calls visit at the start of each element that visit has not read itself, until the end or a false.
func eachStart(d *xml.Decoder, visit func(xml.StartElement) (more bool, err error)) error {
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		more := true
		if start, ok := token.(xml.StartElement); ok {
			more, err = visit(start)
		}
		if err != nil || !more {
			return err
		}
	}
}

func (b *Book) readStyles(part, shortDate string) error {
	if part == "" {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []format `xml:"numFmts>numFmt"`
		Styles  []format `xml:"cellXfs>xf"`
	}
	err := b.decode(part, &styles)
	codes, parsed := builtInFormats(shortDate), map[int]numberFormat{}
	for _, f := range styles.Formats {
		codes[f.ID] = f.Code
	}
	for _, style := range styles.Styles {
		if _, known := parsed[style.ID]; !known {
			parsed[style.ID] = parseFormat(codes[style.ID])
		}
		b.formats = append(b.formats, parsed[style.ID])
	}
	return err
}

func (b *Book) readStrings(part string) error {
	if b.parts[strings.ToLower(part)] == nil { // some programs name the part even when they write none
		return nil
	}
	return b.read(part, func(d *xml.Decoder) error {
		return eachStart(d, func(start xml.StartElement) (bool, error) {
			if start.Name.Local != "si" {
				return true, nil
			}
			item, err := readContent(d)
			b.strings = append(b.strings, unescape(item.text))
			return true, err
		})
	})
}

// content is what a cell or a shared string holds.
type content struct {
	text                 string // of its value, or of its runs of text
	hasValue, hasFormula bool
}

// readContent reads to the end of the element that has just started.
func readContent(d *xml.Decoder) (c content, _ error) {
	var text []byte
	for depth, inText := 1, false; depth > 0; {
		token, err := d.Token()
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			inText, c.hasFormula = name == "v" || name == "t", c.hasFormula || name == "f"
			if c.hasValue = c.hasValue || inText; name == "rPh" { // how to pronounce it
				err = d.Skip()
			} else {
				depth++
			}
		case xml.EndElement:
			depth, inText = depth-1, false
		case xml.CharData:
			if inText {
				text = append(text, token...)
			}
		}
		if err != nil {
			return c, err
		}
	}
	c.text = string(text)
	return c, nil
}

// unescape reads each _xHHHH_, by which XLSX spells a character that XML cannot hold.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	var units []uint16
	for text != "" {
		if len(text) > 6 && text[:2] == "_x" && text[6] == '_' {
			if unit, err := strconv.ParseUint(text[2:6], 16, 16); err == nil {
				units, text = append(units, uint16(unit)), text[7:]
				continue
			}
		}
		plain := text
		if end := strings.Index(text[1:], "_x"); end >= 0 {
			plain = text[:end+1]
		}
		units, text = append(units, utf16.Encode([]rune(plain))...), text[len(plain):]
	}
	return string(utf16.Decode(units))
}
