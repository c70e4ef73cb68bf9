package form

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

type wireField struct {
	ID    string     `json:"fieldId"`
	Value fluig.Text `json:"value"`
}

type wireValues struct {
	Values []wireField `json:"values"`
}

type wireCard struct {
	CardID, Version, CompanyID, ParentDocumentID fluig.Int
	ActiveVersion                                bool
	Values                                       []wireField
	Children                                     []wireValues
}

func toWire(cells map[string]string) wireValues {
	body := wireValues{Values: []wireField{}}
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		body.Values = append(body.Values, wireField{name, fluig.Text(cells[name])})
	}
	return body
}

func (w wireCard) card() Card {
	card := Card{ID: int(w.CardID), FormID: int(w.ParentDocumentID), Version: int(w.Version), Company: int(w.CompanyID), Active: w.ActiveVersion, Values: map[string]string{}}
	for _, field := range w.Values {
		if field.Value != "" || !servertext.IsAnonymizationColumn(field.ID) {
			card.Values[field.ID] = string(field.Value)
		}
	}
	return card
}

func (w wireValues) row() (Row, error) {
	cells := map[string]string{}
	for _, field := range w.Values {
		cells[field.ID] = string(field.Value)
	}
	number, err := strconv.Atoi(cells["rowId"])
	if err != nil || number < 1 {
		return Row{}, errors.New("a child row has no rowId")
	}
	row := Row{Number: number, Table: cells["tableId"], Values: map[string]string{}}
	delete(cells, "rowId")
	delete(cells, "tableId")
	for cell, value := range cells {
		if !servertext.IsControlColumn(cell) {
			row.Values[strings.TrimSuffix(cell, Cell("", number))] = value
		}
	}
	return row, nil
}
