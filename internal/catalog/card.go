package catalog

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
	"github.com/go-fluig/go-fluig/internal/op"
)

type cardFormRef struct {
	FormID op.ID `json:"documentId" arg:"form" help:"Form's id or dataset"`
}

type cardRef struct {
	cardFormRef
	CardID op.ID `json:"cardId" arg:"card" help:"Card's id"`
}

// cardCell is a field in the shape that Fluig gives it, which agents know.
type cardCell struct {
	Field string `json:"fieldId"`
	Value string `json:"value"`
}

func cardCells(values map[string]string) []cardCell {
	cells := []cardCell{}
	for _, field := range slices.Sorted(maps.Keys(values)) {
		cells = append(cells, cardCell{field, values[field]})
	}
	return cells
}

type cardListInput struct {
	cardFormRef
	Limit    int      `json:"limit,omitempty" tool:"-" min:"1" help:"Stop after this many"`
	PageSize int      `json:"pageSize,omitempty" flag:"-" default:"100" min:"1" help:"Cards a page"`
	Page     int      `json:"page,omitempty" flag:"-" min:"1" help:"Page, from 1"`
	Fields   []string `json:"fields,omitempty" flag:"field" help:"Form fields to keep"`
	Filter   string   `json:"filter,omitempty" alias:"$filter" help:"Such as: cidade eq 'Recife' and nome eq '%Ltda%'"`
	Inactive bool     `json:"listInactive,omitempty" flag:"inactive" help:"Include inactive cards"`
	// Destino is the pipeline's own argument, which it declares itself.
	Destino string
}

// read gives an agent one page, and a file or the command line every card.
func (in cardListInput) read(ctx context.Context, c *op.Call, list *cardList) error {
	forms, opts := form.New(c.Client), form.CardListOptions{Filter: in.Filter, Inactive: in.Inactive, PageSize: in.PageSize}
	fields := newFieldChoice(in.Fields)
	if !c.Streams() {
		page, err := forms.CardPage(ctx, int(in.FormID), opts, cmp.Or(in.Page, 1))
		list.Items, list.HasNext = []listedCard{}, page.HasNext
		for _, card := range page.Items {
			list.Items = append(list.Items, fields.keep(card))
		}
		return cmp.Or(err, fields.check())
	}
	err := readPages(ctx, c, &list.paged, pages[listedCard]{limit: in.Limit, anyMembers: true, open: func(ctx context.Context) iter.Seq2[listedCard, error] {
		return converted(forms.Cards(ctx, int(in.FormID), opts), func(card form.Card) (listedCard, error) { return fields.keep(card), nil })
	}})
	cards := list.stream.Items
	list.stream.Row, list.stream.Flat = reflect.TypeFor[cardKey](), func(card any) any { return card.(listedCard).flat() }
	list.stream.Items = func(yield func(any, error) bool) {
		for card, err := range cards {
			if !yield(card, err) || err != nil {
				return
			}
		}
		if err := fields.check(); err != nil {
			yield(nil, err)
		}
	}
	return err
}

type listedCard struct {
	ID      int        `json:"cardId"`
	Version int        `json:"version"`
	Company int        `json:"companyId"`
	FormID  int        `json:"parentDocumentId"`
	Active  bool       `json:"activeVersion"`
	Values  []cardCell `json:"values"`
}

func (c listedCard) flat() op.Extended {
	members := make(map[string]any, len(c.Values))
	for _, cell := range c.Values {
		members[cell.Field] = cell.Value
	}
	return op.Extended{Result: cardKey{c.ID}, Members: members}
}

type cardList struct {
	paged[listedCard]
	Warnings []string `json:"warnings,omitempty"`
}

type cardKey struct {
	ID int `json:"cardId"`
}

func flatCard(head any, values map[string]string) op.Extended {
	members := map[string]any{}
	for field, value := range values {
		members[field] = value
	}
	return op.Extended{Result: head, Members: members}
}

var _ = define(op.Spec{
	Tool: "fluig_card_list", Command: "card list", Toolset: "form", Exposure: op.Core,
	Summary: "List a form's cards (records)",
	Notes:   "Child rows are not in it. The filter has eq, not =, and values in single quotes; ge and le work only as a pair.",
	Example: "fluig card list 22 --env demo\nfluig card list 22 --filter \"cidade eq 'Recife'\" --field nome --format csv --env demo",
	List:    "items",
}, func(ctx context.Context, c *op.Call, in cardListInput) (*cardList, error) {
	list := &cardList{}
	for _, bound := range filterBound().FindAllStringSubmatch(in.Filter, -1) {
		if servertext.IsDayFirstDate(bound[2]) {
			list.Warnings = append(list.Warnings, servertext.DayFirstWarning("the range on", bound[1]))
		}
	}
	return list, in.read(ctx, c, list)
})

// filterBound finds the field and the lower end of each range in a card filter.
var filterBound = lazy.Regexp(`(?i)([^\s(]+)\s+ge\s+'([^']*)'`)

// fieldChoice keeps some fields of each card, by their names in lower case. Without names it keeps all.
type fieldChoice struct{ kept, seen map[string]bool }

func newFieldChoice(wanted []string) fieldChoice {
	choice := fieldChoice{map[string]bool{}, map[string]bool{}}
	if !slices.Contains(wanted, "values") {
		for _, field := range fieldList(wanted) {
			choice.kept[strings.ToLower(field)] = true
		}
	}
	return choice
}

func (f fieldChoice) keep(card form.Card) listedCard {
	if len(f.kept) > 0 {
		f.seen["cardid"] = true
		maps.DeleteFunc(card.Values, func(field, _ string) bool {
			f.seen[strings.ToLower(field)] = true
			return !f.kept[strings.ToLower(field)]
		})
	}
	return listedCard{card.ID, card.Version, card.Company, card.FormID, card.Active, cardCells(card.Values)}
}

// check refuses a name that no card had. The names of a card's attributes are always there.
func (f fieldChoice) check() error {
	attributes := []string{"version", "companyid", "parentdocumentid", "activeversion", "children"}
	var unseen []string
	for _, field := range slices.Sorted(maps.Keys(f.kept)) {
		if len(f.seen) > 0 && !f.seen[field] && !slices.Contains(attributes, field) {
			unseen = append(unseen, field)
		}
	}
	if len(unseen) > 0 {
		return fluig.Errorf(fluig.ErrInvalid, "these cards have no field %s", strings.Join(unseen, ", ")).WithHint("list the form's fields")
	}
	return nil
}

type wholeCard struct {
	ID       int                   `json:"cardId"`
	FormID   int                   `json:"documentId"`
	Version  int                   `json:"version"`
	Values   map[string]string     `json:"values"`
	Tables   map[string][]form.Row `json:"tables"`
	Warnings []string              `json:"warnings,omitempty"`

	card form.Card
}

func (w wholeCard) Flat() any { return flatCard(cardKey{w.ID}, w.card.Cells()) }

func getCard(ctx context.Context, c *op.Call, in cardRef) (wholeCard, error) {
	forms := form.New(c.Client)
	card, err := forms.Card(ctx, int(in.FormID), int(in.CardID))
	whole := wholeCard{ID: card.ID, FormID: card.FormID, Version: card.Version, Values: card.Values, Tables: map[string][]form.Row{}, card: card}
	if err != nil || len(card.Rows) == 0 {
		return whole, err
	}
	layout, err := forms.Layout(ctx, card.FormID)
	if err != nil {
		whole.Warnings = []string{"a row may hold fields of several tables, as the form's page could not be read: " + err.Error()}
	}
	whole.Tables = layout.Tables(card.Rows)
	return whole, nil
}

var _ = define(op.Spec{
	Tool: "fluig_card_get", Command: "card get", Toolset: "form", Exposure: op.Extra,
	Summary: "Read a card, with its child rows by table",
	Example: "fluig card get 21 26 --env demo",
}, getCard)

type cardRowKey struct {
	Table  string `json:"tableId"`
	Number int    `json:"rowId"`
}

type listedCardRow struct {
	cardRowKey
	Values []cardCell `json:"values"`
}

type cardRowList struct {
	Items    []listedCardRow `json:"items"`
	HasNext  bool            `json:"hasNext"`
	Warnings []string        `json:"warnings,omitempty"`

	flat []op.Extended
}

func (l cardRowList) Flat() any { return l.flat }

var _ = define(op.Spec{
	Tool: "fluig_card_children_get", Command: "card rows", Toolset: "form",
	Summary: "List all child rows of a card, table by table",
	Notes:   "Field names come without their ___N suffix. Row numbers can have gaps.",
	Example: "fluig card rows 21 26 --env demo",
	List:    "items",
}, func(ctx context.Context, c *op.Call, in cardRef) (cardRowList, error) {
	card, err := getCard(ctx, c, in)
	list := cardRowList{Items: []listedCardRow{}, Warnings: card.Warnings}
	for _, table := range slices.Sorted(maps.Keys(card.Tables)) {
		for _, row := range card.Tables[table] {
			key := cardRowKey{table, row.Number}
			list.Items, list.flat = append(list.Items, listedCardRow{key, cardCells(row.Values)}), append(list.flat, flatCard(key, row.Values))
		}
	}
	return list, err
})

type cardURLInput struct {
	DocumentID int    `json:"documentId,omitempty" flag:"document" min:"1" help:"Document to show; goes with its version"`
	Version    int    `json:"documentVersionId,omitempty" flag:"version" min:"1" help:"That document's version"`
	ProcessID  string `json:"processId,omitempty" flag:"process" help:"Process of the request"`
	Request    int    `json:"processInstanceId,omitempty" flag:"request" min:"1" help:"Request to show"`
	Movement   int    `json:"currentMovto,omitempty" flag:"movement" help:"Movement of the request"`
	TaskUser   string `json:"taskUserId,omitempty" flag:"user" help:"User code of the task's owner"`
	Editable   *bool  `json:"editable,omitempty" help:"Open for editing"`
	AsManager  *bool  `json:"managerMode,omitempty" flag:"as-manager" help:"Open as the process manager"`
	Mobile     *bool  `json:"mobile,omitempty" help:"Mobile layout"`
}

type cardURL struct {
	URL      string   `json:"url"`
	Warnings []string `json:"warnings"`
}

func (u cardURL) Prose(string) string { return u.URL + "\n" }

var _ = define(op.Spec{
	Tool: "fluig_card_html_url", Command: "card url", Toolset: "form",
	Summary: "Get the address of a rendered form",
	Notes:   "Give a document with its version, or a request with its process.",
	Example: "fluig card url --document 21 --version 1000 --env demo",
}, func(ctx context.Context, c *op.Call, in cardURLInput) (cardURL, error) {
	address, err := form.New(c.Client).ViewURL(ctx, form.View(in))
	return cardURL{address, []string{"the address holds an access token: do not share or store it"}}, err
})
