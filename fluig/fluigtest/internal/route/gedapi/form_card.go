package gedapi

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

func installCards(s *web.Router) {
	const cards = cardIndexAPI + "/{form}/cards"
	s.Read("GET "+cards, onForm(listCards))
	s.Write("POST "+cards, onForm(postCard))
	s.Read("GET "+cards+"/{card}", onCard(getCard))
	s.Write("PUT "+cards+"/{card}", onCard(putCard))
	s.Write("DELETE "+cards+"/{card}", deleteCard)
	s.Read("GET "+cards+"/{card}/childrens", onCard(listChildRows))
	s.Write("POST "+cards+"/{card}/children", onCard(postChildRow))
	s.Read("GET "+cards+"/{card}/children/{row}", onChildRow(func(c *web.Call, card *store.Document, row int) { c.OK(childRow(c, card, row)) }))
	s.Write("PUT "+cards+"/{card}/children/{row}", onChildRow(putChildRow))
	s.Write("DELETE "+cards+"/{card}/children/{row}", onChildRow(deleteChildRow))
}

func onForm(handle func(*web.Call, *store.Document)) func(*web.Call) {
	return func(c *web.Call) {
		if form := c.GED.Form(c.PathInt("form")); form != nil {
			handle(c, form)
			return
		}
		c.NotFound("Formulário não encontrado: " + c.Path("form"))
	}
}

// onCard answers 500 for an unknown id, and 400 for a document that is not a card of the form.
func onCard(handle func(*web.Call, *store.Document)) func(*web.Call) {
	return func(c *web.Call) {
		switch card := c.GED.Document(c.PathInt("card")); {
		case card == nil:
			c.Fail(http.StatusInternalServerError, "NullPointerException", "")
		case card.Type != store.DocCard || card.Parent != c.PathInt("form"):
			c.Fail(http.StatusBadRequest, "BadRequestException", "O registro não pertence ao formulário informado.")
		default:
			handle(c, card)
		}
	}
}

func onChildRow(handle func(*web.Call, *store.Document, int)) func(*web.Call) {
	return onCard(func(c *web.Call, card *store.Document) {
		if row := c.PathInt("row"); slices.Contains(store.CardRows(card.Values), row) {
			handle(c, card, row)
			return
		}
		c.NotFound("Linha não encontrada: " + c.Path("row"))
	})
}

func cardField(name string, value any) kit.Object { return kit.Object{"fieldId": name, "value": value} }

// cardObject has null for a field that was never filled, and no child rows.
func cardObject(c *web.Call, card *store.Document) kit.Object {
	values := []kit.Object{cardField("ANONYMIZATION_DATE", nil), cardField("ANONYMIZATION_USER_ID", nil)}
	for _, field := range c.State.GED.Form(card.Parent).Current().Fields {
		if value, filled := card.Values[field.Name]; filled {
			values = append(values, cardField(field.Name, value))
		} else if field.Table == "" {
			values = append(values, cardField(field.Name, nil))
		}
	}
	return kit.Object{
		"cardId": card.ID, "version": card.Version, "companyId": store.CompanyID, "parentDocumentId": card.Parent,
		"activeVersion": true, "values": values, "children": []kit.Object{},
	}
}

// childRow merges the rows of that number from every table, under the name of the first.
func childRow(c *web.Call, card *store.Document, row int) kit.Object {
	var cells []kit.Object
	var table string
	for _, field := range c.State.GED.Form(card.Parent).Current().Fields {
		if value, filled := card.Values[script.JoinCell(field.Name, row)]; filled {
			cells = append(cells, cardField(script.JoinCell(field.Name, row), value))
			if table == "" {
				table = field.Table
			}
		}
	}
	for _, control := range [][2]string{
		{"cardid", strconv.Itoa(card.Parent)}, {"companyid", strconv.Itoa(store.CompanyID)}, {"documentid", strconv.Itoa(card.ID)},
		{"masterid", strconv.Itoa(card.ID)}, {"tableid", strings.ToLower(table)}, {"version", strconv.Itoa(card.Version)},
		{"ANONYMIZATION_DATE"}, {"anonymization_user_id"},
	} {
		cells = append(cells, cardField(script.JoinCell(control[0], row), control[1]))
	}
	return kit.Object{"values": append([]kit.Object{cardField("rowId", strconv.Itoa(row)), cardField("tableId", table)}, cells...)}
}

// childRows comes last row first, because the order is not promised.
func childRows(c *web.Call, card *store.Document) []kit.Object {
	rows := []kit.Object{}
	for _, row := range slices.Backward(store.CardRows(card.Values)) {
		rows = append(rows, childRow(c, card, row))
	}
	return rows
}

// postedCells ignores a flat map, so such a body is accepted and writes nothing.
func postedCells(c *web.Call) (map[string]string, bool) {
	var in struct {
		Values []struct{ FieldID, Value string }
	}
	ok := c.Decode(&in)
	cells := map[string]string{}
	for _, field := range in.Values {
		cells[field.FieldID] = field.Value
	}
	return cells, ok
}

func dropCells(cells map[string]string, drop func(row int) bool) {
	maps.DeleteFunc(cells, func(cell, _ string) bool {
		_, row := script.SplitCell(cell)
		return drop(row)
	})
}

// listCards takes fields to name attributes of a card, not fields of the form.
func listCards(c *web.Call, form *store.Document) {
	filter, err := parseCardFilter(c.Query.Get("$filter"))
	if err != nil {
		c.Fail(http.StatusBadRequest, "BadRequestException", err.Error())
		return
	}
	cards := slices.DeleteFunc(c.GED.Children(form.ID), func(card *store.Document) bool { return !filter.matches(card.Values) })
	page, hasNext := web.PageOf(c, cards, 100)
	items := []kit.Object{}
	for _, card := range page {
		item := cardObject(c, card)
		if fields := c.Query["fields"]; fields != nil {
			maps.DeleteFunc(item, func(key string, _ any) bool { return !slices.Contains(fields, key) })
		}
		items = append(items, item)
	}
	c.OK(kit.Object{"items": items, "hasNext": hasNext})
}

// submit runs the form's events on the posted cells, and returns them with what the events wrote.
// If it cannot, it answers.
func submit(c *web.Call, card script.Card) (map[string]string, bool) {
	var ok bool
	if card.Values, ok = postedCells(c); !ok {
		return nil, false
	}
	form := c.ScriptForm(card.FormID)
	card.Fields = form.Fields
	switch err := form.Submit(script.Scope{User: c.User.Code}, &card); {
	case err == nil:
		return card.Values, true
	case script.IsFatal(err):
		c.StandInFailure(err)
	default:
		c.FailInBraces(workflow.FormRefusal(err).Error())
	}
	return nil, false
}

// sendSaved runs the events that follow a save, and answers with the card.
func sendSaved(c *web.Call, card *store.Document, isNew bool) {
	form := c.ScriptForm(card.Parent)
	saved := &script.Card{ID: card.ID, Version: card.Version, FormID: card.Parent, Fields: form.Fields, Values: card.Values}
	if err := form.Saved(script.Scope{User: c.User.Code}, saved, isNew); err != nil {
		c.StandInFailure(err)
		return
	}
	c.OK(cardObject(c, card))
}

// postCard silently ignores child cells.
func postCard(c *web.Call, form *store.Document) {
	if cells, ok := submit(c, script.Card{FormID: form.ID}); ok {
		dropCells(cells, func(row int) bool { return row > 0 })
		sendSaved(c, c.GED.Card(c.GED.CreateCard(form.ID, cells, c.User.Code, c.Now())), true)
	}
}

func getCard(c *web.Call, card *store.Document) {
	answer := cardObject(c, card)
	if slices.Contains(c.Query["expand"], "children") {
		answer["children"] = childRows(c, card)
	}
	c.OK(answer)
}

// putCard merges top-level fields, and erases every child row that is not sent again.
func putCard(c *web.Call, card *store.Document) {
	posted, ok := submit(c, script.Card{ID: card.ID, Version: card.Version, FormID: card.Parent})
	if !ok {
		return
	}
	cells := maps.Clone(card.Values)
	dropCells(cells, func(row int) bool { return row > 0 })
	maps.Copy(cells, posted)
	c.GED.ReplaceCard(card.ID, cells, c.Now())
	sendSaved(c, card, false)
}

// deleteCard ignores the form, and destroys whichever document has the id.
func deleteCard(c *web.Call) {
	doc := c.GED.Document(c.PathInt("card"))
	if doc == nil || doc.Type == store.DocRoot {
		c.Fail(http.StatusInternalServerError, "NullPointerException", "")
		return
	}
	c.GED.Destroy(doc)
	c.Status(http.StatusNoContent)
}

func listChildRows(c *web.Call, card *store.Document) {
	page, hasNext := web.PageOf(c, childRows(c, card), 100)
	c.OK(kit.Object{"items": page, "hasNext": hasNext})
}

func postChildRow(c *web.Call, card *store.Document) {
	posted, ok := postedCells(c)
	if !ok {
		return
	}
	row := slices.Max(append(store.CardRows(card.Values), 0)) + 1
	cells := maps.Clone(card.Values)
	for name, value := range posted {
		cells[script.JoinCell(name, row)] = value
	}
	c.GED.FillCard(card, cells)
	c.OK(childRow(c, card, row))
}

// putChildRow ignores names without the row's suffix, and blanks the top-level fields, as one user reported.
func putChildRow(c *web.Call, card *store.Document, row int) {
	posted, ok := postedCells(c)
	if !ok {
		return
	}
	dropCells(posted, func(n int) bool { return n != row })
	cells := maps.Clone(card.Values)
	dropCells(cells, func(n int) bool { return n == 0 })
	maps.Copy(cells, posted)
	c.GED.FillCard(card, cells)
	c.OK(childRow(c, card, row))
}

// deleteChildRow removes the row from every table and renumbers the later ones.
func deleteChildRow(c *web.Call, card *store.Document, row int) {
	cells := map[string]string{}
	for cell, value := range card.Values {
		switch name, n := script.SplitCell(cell); {
		case n < row:
			cells[cell] = value
		case n > row:
			cells[script.JoinCell(name, n-1)] = value
		}
	}
	card.Values = cells
	c.Status(http.StatusNoContent)
}
