package fluigtest

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) installCards() {
	const cards = cardIndexAPI + "/{form}/cards"
	s.read("GET "+cards, onForm(listCards))
	s.write("POST "+cards, onForm(postCard))
	s.read("GET "+cards+"/{card}", onCard(getCard))
	s.write("PUT "+cards+"/{card}", onCard(putCard))
	s.write("DELETE "+cards+"/{card}", deleteCard)
	s.read("GET "+cards+"/{card}/childrens", onCard(listChildRows))
	s.write("POST "+cards+"/{card}/children", onCard(postChildRow))
	s.read("GET "+cards+"/{card}/children/{row}", onChildRow(func(c *call, card *gedDocument, row int) { c.ok(c.childRow(card, row)) }))
	s.write("PUT "+cards+"/{card}/children/{row}", onChildRow(putChildRow))
	s.write("DELETE "+cards+"/{card}/children/{row}", onChildRow(deleteChildRow))
}

func onForm(handle func(*call, *gedDocument)) func(*call) {
	return func(c *call) {
		if form := c.state.GED.form(c.pathInt("form")); form != nil {
			handle(c, form)
			return
		}
		c.notFound("Formulário não encontrado: " + c.path("form"))
	}
}

// onCard answers 500 for an unknown id, and 400 for a document that is not a card of the form.
func onCard(handle func(*call, *gedDocument)) func(*call) {
	return func(c *call) {
		switch card := c.state.GED.document(c.pathInt("card")); {
		case card == nil:
			c.fail(http.StatusInternalServerError, "NullPointerException", "")
		case card.Type != docCard || card.Parent != c.pathInt("form"):
			c.fail(http.StatusBadRequest, "BadRequestException", "O registro não pertence ao formulário informado.")
		default:
			handle(c, card)
		}
	}
}

func onChildRow(handle func(*call, *gedDocument, int)) func(*call) {
	return onCard(func(c *call, card *gedDocument) {
		if row := c.pathInt("row"); slices.Contains(cardRows(card.Values), row) {
			handle(c, card, row)
			return
		}
		c.notFound("Linha não encontrada: " + c.path("row"))
	})
}

func cardField(name string, value any) object { return object{"fieldId": name, "value": value} }

// cardObject has null for a field that was never filled, and no child rows.
func (c *call) cardObject(card *gedDocument) object {
	values := []object{cardField("anonymization_date", nil), cardField("anonymization_user_id", nil)}
	for _, field := range c.state.GED.form(card.Parent).current().Fields {
		if value, filled := card.Values[field.Name]; filled {
			values = append(values, cardField(field.Name, value))
		} else if field.Table == "" {
			values = append(values, cardField(field.Name, nil))
		}
	}
	return object{
		"cardId": card.ID, "version": card.Version, "companyId": companyID, "parentDocumentId": card.Parent,
		"activeVersion": true, "values": values, "children": []object{},
	}
}

// childRow merges the rows of that number from every table, under the name of the first.
func (c *call) childRow(card *gedDocument, row int) object {
	var cells []object
	var table string
	for _, field := range c.state.GED.form(card.Parent).current().Fields {
		if value, filled := card.Values[joinCell(field.Name, row)]; filled {
			cells = append(cells, cardField(joinCell(field.Name, row), value))
			if table == "" {
				table = field.Table
			}
		}
	}
	for _, control := range [][2]string{
		{"cardid", strconv.Itoa(card.ID)}, {"companyid", strconv.Itoa(companyID)}, {"documentid", strconv.Itoa(card.Parent)},
		{"masterid", strconv.Itoa(card.ID)}, {"tableid", strings.ToLower(table)}, {"version", strconv.Itoa(card.Version)},
		{"anonymization_date"}, {"anonymization_user_id"},
	} {
		cells = append(cells, cardField(joinCell(control[0], row), control[1]))
	}
	return object{"values": append([]object{cardField("rowId", strconv.Itoa(row)), cardField("tableId", table)}, cells...)}
}

// childRows comes last row first, because the order is not promised.
func (c *call) childRows(card *gedDocument) []object {
	rows := []object{}
	for _, row := range slices.Backward(cardRows(card.Values)) {
		rows = append(rows, c.childRow(card, row))
	}
	return rows
}

// postedCells ignores a flat map, so such a body is accepted and writes nothing.
func (c *call) postedCells() (map[string]string, bool) {
	var in struct {
		Values []struct{ FieldID, Value string }
	}
	ok := c.decode(&in)
	cells := map[string]string{}
	for _, field := range in.Values {
		cells[field.FieldID] = field.Value
	}
	return cells, ok
}

func dropCells(cells map[string]string, drop func(row int) bool) {
	maps.DeleteFunc(cells, func(cell, _ string) bool {
		_, row := splitCell(cell)
		return drop(row)
	})
}

// listCards takes fields to name attributes of a card, not fields of the form.
func listCards(c *call, form *gedDocument) {
	filter, err := parseCardFilter(c.query.Get("$filter"))
	if err != nil {
		c.fail(http.StatusBadRequest, "BadRequestException", err.Error())
		return
	}
	cards := slices.DeleteFunc(c.state.GED.children(form.ID), func(card *gedDocument) bool { return !filter.matches(card.Values) })
	page, hasNext := pageOf(c, cards, 100)
	items := []object{}
	for _, card := range page {
		item := c.cardObject(card)
		if fields := c.query["fields"]; fields != nil {
			maps.DeleteFunc(item, func(key string, _ any) bool { return !slices.Contains(fields, key) })
		}
		items = append(items, item)
	}
	c.ok(object{"items": items, "hasNext": hasNext})
}

// postCard silently ignores child cells.
func postCard(c *call, form *gedDocument) {
	if cells, ok := c.postedCells(); ok {
		dropCells(cells, func(row int) bool { return row > 0 })
		c.ok(c.cardObject(c.state.GED.card(c.state.GED.createCard(form.ID, cells, c.user.Code, c.now()))))
	}
}

func getCard(c *call, card *gedDocument) {
	answer := c.cardObject(card)
	if slices.Contains(c.query["expand"], "children") {
		answer["children"] = c.childRows(card)
	}
	c.ok(answer)
}

// putCard merges top-level fields, and erases every child row that does not come again with its tableid.
func putCard(c *call, card *gedDocument) {
	posted, ok := c.postedCells()
	if !ok {
		return
	}
	cells := maps.Clone(card.Values)
	dropCells(cells, func(row int) bool { return row > 0 })
	maps.Copy(cells, posted)
	dropCells(cells, func(row int) bool { return row > 0 && posted[joinCell("tableid", row)] == "" })
	c.state.GED.replaceCard(card.ID, cells, c.now())
	c.ok(c.cardObject(card))
}

// deleteCard ignores the form, and destroys whichever document has the id.
func deleteCard(c *call) {
	doc := c.state.GED.document(c.pathInt("card"))
	if doc == nil || doc.Type == docRoot {
		c.fail(http.StatusInternalServerError, "NullPointerException", "")
		return
	}
	c.state.GED.destroy(doc)
	c.status(http.StatusNoContent)
}

func listChildRows(c *call, card *gedDocument) {
	page, hasNext := pageOf(c, c.childRows(card), 100)
	c.ok(object{"items": page, "hasNext": hasNext})
}

func postChildRow(c *call, card *gedDocument) {
	posted, ok := c.postedCells()
	if !ok {
		return
	}
	row := slices.Max(append(cardRows(card.Values), 0)) + 1
	cells := maps.Clone(card.Values)
	for name, value := range posted {
		cells[joinCell(name, row)] = value
	}
	c.state.GED.fillCard(card, cells)
	c.ok(c.childRow(card, row))
}

// putChildRow ignores names without the row's suffix, and blanks the top-level fields, as one user reported.
func putChildRow(c *call, card *gedDocument, row int) {
	posted, ok := c.postedCells()
	if !ok {
		return
	}
	dropCells(posted, func(n int) bool { return n != row })
	cells := maps.Clone(card.Values)
	dropCells(cells, func(n int) bool { return n == 0 })
	maps.Copy(cells, posted)
	c.state.GED.fillCard(card, cells)
	c.ok(c.childRow(card, row))
}

// deleteChildRow removes the row from every table and renumbers the later ones.
func deleteChildRow(c *call, card *gedDocument, row int) {
	cells := map[string]string{}
	for cell, value := range card.Values {
		switch name, n := splitCell(cell); {
		case n < row:
			cells[cell] = value
		case n > row:
			cells[joinCell(name, n-1)] = value
		}
	}
	card.Values = cells
	c.status(http.StatusNoContent)
}
