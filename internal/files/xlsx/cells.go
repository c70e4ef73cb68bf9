package xlsx

import (
	"encoding/xml"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"
)

// Kind says what a cell holds.
type Kind int

// The kinds.
const (
	Text         Kind = iota
	Number            // dates too
	Error             // such as #N/A
	Uncalculated      // a formula with no result
)

// Cell is one that is not empty.
type Cell struct {
	Row, Column int // from 1
	Kind        Kind
	Text        string
	Hidden      bool // its row is
}

// Address is the cell's name, such as B7.
func (c Cell) Address() string {
	letters := ""
	for n := c.Column; n > 0; n = (n - 1) / 26 {
		letters = string(rune('A'+(n-1)%26)) + letters
	}
	return letters + strconv.Itoa(c.Row)
}

const maxColumn = 1 << 14

// Cells yields a sheet's cells, row by row. An error ends the sequence.
func (b *Book) Cells(sheet Sheet) iter.Seq2[Cell, error] {
	return func(yield func(Cell, error) bool) {
		var at Cell
		err := b.read(sheet.part, func(d *xml.Decoder) error {
			return eachStart(d, func(start xml.StartElement) (bool, error) {
				switch start.Name.Local {
				case "row":
					number, _ := strconv.Atoi(attribute(start, "r")) // without one, it follows the row before
					hidden, _ := strconv.ParseBool(attribute(start, "hidden"))
					at = Cell{Row: max(number, at.Row+1), Hidden: hidden}
				case "c":
					if at.Column = columnOf(attribute(start, "r"), at.Column+1); at.Column > maxColumn {
						return false, fmt.Errorf("row %d has more than %d columns", at.Row, maxColumn)
					}
					cell, err := b.readCell(d, start, at)
					return err == nil && (cell.Text == "" && cell.Kind != Uncalculated || yield(cell, nil)), err
				case "extLst":
					return true, d.Skip()
				}
				return true, nil
			})
		})
		if err != nil {
			yield(at, err)
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func columnOf(address string, otherwise int) (column int) {
	for _, letter := range strings.ToUpper(strings.TrimLeft(address, "$")) {
		if letter < 'A' || letter > 'Z' || column > maxColumn {
			break
		}
		column = column*26 + int(letter-'A'+1)
	}
	if column == 0 {
		return otherwise
	}
	return column
}

func (b *Book) readCell(d *xml.Decoder, start xml.StartElement, cell Cell) (Cell, error) {
	held, err := readContent(d)
	value, kind := strings.TrimSpace(held.text), attribute(start, "t")
	switch {
	case err != nil:
	case held.hasFormula && (!held.hasValue || value == "" && (kind == "" || kind == "n")):
		cell.Kind = Uncalculated
	case kind == "str" || kind == "inlineStr":
		cell.Text = unescape(held.text)
	case value == "":
	case kind == "s":
		index, err := strconv.Atoi(value)
		if err != nil || index < 0 || index >= len(b.strings) {
			return cell, fmt.Errorf("cell %s names a text that the workbook lacks", cell.Address())
		}
		cell.Text = b.strings[index]
	case kind == "b":
		cell.Text = strings.ToUpper(strconv.FormatBool(value == "1" || value == "true"))
	case kind == "e":
		cell.Kind, cell.Text = Error, value
	default:
		cell.Kind, cell.Text = b.display(value, attribute(start, "s"))
	}
	return cell, err
}

func (b *Book) display(value, style string) (Kind, string) {
	number, err := strconv.ParseFloat(value, 64)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} { // strict XLSX stores dates so
		if err == nil {
			break
		}
		var date time.Time
		if date, err = time.Parse(layout, value); err == nil {
			number = float64(date.UnixMilli()-b.dayZero().UnixMilli()) / millisecondsADay
		}
	}
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return Text, value
	}
	if index, _ := strconv.Atoi(style); index >= 0 && index < len(b.formats) {
		return Number, b.formats[index].show(number, b.dayZero())
	}
	return Number, general(number)
}

func (b *Book) dayZero() time.Time {
	if b.from1904 {
		return time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
}
