package form

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
)

// rowPageSize is the server's default, and so where an answer might stop short.
const rowPageSize = 100

// Card is one record of a form.
type Card struct {
	ID      int               `json:"cardId"`
	FormID  int               `json:"documentId"`
	Version int               `json:"version"`
	Company int               `json:"companyId"`
	Active  bool              `json:"activeVersion"`
	Values  map[string]string `json:"values"`         // top-level fields; one that was never filled is ""
	Rows    []Row             `json:"rows,omitempty"` // by number; only [Service.Card] reads them
}

// Row is a card's child row. It can hold fields of several tables: see [Layout.Tables].
type Row struct {
	Number int               `json:"rowId"`
	Table  string            `json:"tableId"`
	Values map[string]string `json:"values"` // without the ___N suffix

	control map[string]string // the server's own columns, which an update sends back
}

// Cell is the name of a child field in a flat map: field___N.
func Cell(field string, row int) string { return field + "___" + strconv.Itoa(row) }

// SplitCell undoes [Cell]. The row is 0 for a top-level field.
func SplitCell(cell string) (field string, row int) {
	if i := strings.LastIndex(cell, "___"); i > 0 {
		if row, err := strconv.Atoi(cell[i+3:]); err == nil && row > 0 && Cell(cell[:i], row) == cell {
			return cell[:i], row
		}
	}
	return cell, 0
}

// Cells returns the whole card as one flat map, with child fields named by [Cell].
func (c Card) Cells() map[string]string {
	cells := map[string]string{}
	maps.Copy(cells, c.Values)
	for _, row := range c.Rows {
		for field, value := range row.Values {
			cells[Cell(field, row.Number)] = value
		}
	}
	return cells
}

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
		if field.Value != "" || !strings.HasPrefix(field.ID, "anonymization_") {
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
	row := Row{Number: number, Table: cells["tableId"], Values: map[string]string{}, control: map[string]string{}}
	delete(cells, "rowId")
	delete(cells, "tableId")
	for cell, value := range cells {
		switch field := strings.TrimSuffix(cell, Cell("", number)); field {
		case "cardid", "companyid", "documentid", "masterid", "tableid", "version", "anonymization_date", "anonymization_user_id":
			row.control[field] = value
		default:
			row.Values[field] = value
		}
	}
	return row, nil
}

// CardListOptions narrows a list of cards. The zero value matches every active card.
type CardListOptions struct {
	// Filter is Fluig's $filter, such as "city eq 'Recife' and name eq '%Ltda%'".
	Filter   string `url:"$filter,omitempty"`
	Inactive bool   `url:"listInactive,omitempty"` // include inactive cards
	PageSize int    `url:"pageSize,omitempty"`
}

func cardsPath(formID int) string { return fluig.Path(api+"/%v/cards", formID) }

func cardPath(formID, cardID int) string { return fluig.Path(api+"/%v/cards/%v", formID, cardID) }

// Cards yields a form's cards without their child rows, fetching pages as the loop advances.
//
// Fluig API: GET /ecm-forms/api/v2/cardindex/{formId}/cards
func (s *Service) Cards(ctx context.Context, formID int, opts CardListOptions) iter.Seq2[Card, error] {
	return func(yield func(Card, error) bool) {
		if err := wire.CheckID("form", formID); err != nil {
			yield(Card{}, err)
			return
		}
		for item, err := range fluig.Pages[wireCard](ctx, s.client, cardsPath(formID), opts) {
			if !yield(item.card(), err) {
				return
			}
		}
	}
}

// CardPage returns one page of [Service.Cards], counted from 1.
func (s *Service) CardPage(ctx context.Context, formID int, opts CardListOptions, number int) (fluig.Page[Card], error) {
	page := fluig.Page[Card]{Items: []Card{}}
	if err := wire.CheckID("form", formID); err != nil {
		return page, err
	}
	if number < 1 || opts.PageSize < 0 {
		return page, fluig.Errorf(fluig.ErrInvalid, "the page and its size start at 1")
	}
	answer, err := fluig.GetPage[wireCard](ctx, s.client, cardsPath(formID), opts, number)
	for _, item := range answer.Items {
		page.Items = append(page.Items, item.card())
	}
	page.HasNext = answer.HasNext
	return page, err
}

// Card returns a card with all its child rows. A document that is not a card of that form is [fluig.ErrNotFound].
//
// Fluig API: GET /ecm-forms/api/v2/cardindex/{formId}/cards/{cardId}, and /childrens
func (s *Service) Card(ctx context.Context, formID, cardID int) (Card, error) {
	if err := cmp.Or(wire.CheckID("form", formID), wire.CheckID("card", cardID)); err != nil {
		return Card{}, err
	}
	var answer wireCard
	req := fluig.Request{Effect: fluig.Read, Path: cardPath(formID, cardID), Query: url.Values{"expand": {"children"}}}
	if err := s.client.JSON(ctx, req, &answer); err != nil {
		return Card{}, s.explainCardError(ctx, formID, cardID, err)
	}
	card := answer.card()
	if card.ID != cardID || card.FormID != formID {
		return Card{}, notACard(formID, cardID)
	}
	if len(answer.Children) >= rowPageSize {
		paged, err := fluig.Collect(fluig.Pages[wireValues](ctx, s.client, req.Path+"/childrens", nil))
		if err != nil {
			return Card{}, err
		}
		// Pages alone could miss a row, as their order is not promised.
		if len(paged) > len(answer.Children) {
			answer.Children = paged
		}
	}
	for _, child := range answer.Children {
		row, err := child.row()
		if err != nil {
			return Card{}, s.client.BadAnswer(req, err)
		}
		card.Rows = append(card.Rows, row)
	}
	slices.SortStableFunc(card.Rows, func(a, b Row) int { return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Table, b.Table)) })
	// An update would erase the row that the repeated one displaced.
	if distinct := slices.CompactFunc(slices.Clone(card.Rows), func(a, b Row) bool { return a.Number == b.Number && a.Table == b.Table }); len(distinct) != len(card.Rows) {
		return Card{}, s.client.BadAnswer(req, errors.New("a child row came twice, so another may be missing"))
	}
	return card, nil
}

func notACard(formID, cardID int) error {
	return fluig.Errorf(fluig.ErrNotFound, "form %d has no card %d", formID, cardID)
}

// explainCardError sees through the 400 of another form's card, and the 500 of an unknown id.
func (s *Service) explainCardError(ctx context.Context, formID, cardID int, err error) error {
	switch fluig.StatusOf(err) {
	case http.StatusBadRequest:
		return notACard(formID, cardID)
	case http.StatusInternalServerError:
		if _, docErr := s.documents.Get(ctx, cardID); errors.Is(docErr, fluig.ErrNotFound) {
			return notACard(formID, cardID)
		}
	}
	return err
}

// View says what [Service.ViewURL] shows: a document with its version, or a request.
type View struct {
	DocumentID int    `url:"documentId,omitempty"`
	Version    int    `url:"documentVersionId,omitempty"`
	ProcessID  string `url:"processId,omitempty"`
	Request    int    `url:"processInstanceId,omitempty"`
	Movement   int    `url:"currentMovto,omitempty"`
	TaskUser   string `url:"taskUserId,omitempty"` // user code
	Editable   *bool  `url:"editable,omitempty"`
	AsManager  *bool  `url:"managerMode,omitempty"`
	Mobile     *bool  `url:"mobile,omitempty"`
}

// ViewURL returns the address of a rendered form. It holds an access token, so treat it as a password.
//
// Fluig API: GET /ecm-forms/api/v2/cardindex/html
func (s *Service) ViewURL(ctx context.Context, view View) (string, error) {
	byDocument := view.DocumentID > 0 && view.Version > 0 && view.Request == 0 && view.ProcessID == ""
	byRequest := view.Request > 0 && view.DocumentID == 0 && view.Version == 0
	if !byDocument && !byRequest {
		return "", fluig.Errorf(fluig.ErrInvalid, "give either a document id with its version, or a request number with its process")
	}
	req := fluig.Request{Effect: fluig.Read, Path: api + "/html", Query: view, Accept: "text/plain"}
	body, err := s.client.Bytes(ctx, req)
	address := strings.TrimSpace(string(body))
	if err == nil && address == "" {
		err = s.client.BadAnswer(req, errors.New("it is empty"))
	}
	return address, err
}
