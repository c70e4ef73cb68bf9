package export

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	sampleSize = 16 // cards of each batch that are also read one by one
	// maxStrays bounds the rows of other cards in one answer, as a server may ignore the range of ids.
	maxStrays = 100_000
)

var errUnusable = errors.New("the form's dataset cannot stand for its cards")

// bulkSource reads many cards of a form through the form's dataset. No one has measured that on a
// real server, so each batch is compared with a sample from the card route.
type bulkSource struct {
	dataset  string
	versions int
	fields   form.Layout // of every version, since a card keeps the fields that it was made with
	off      bool
	trusted  int // cards taken from it so far
}

// bulkCard is a card as the dataset shows it.
type bulkCard struct {
	form.Card
	doubtful bool // it changed while it was read, or its rows make no sense
	last     bool // an answer ended with it, so a cap on rows would have cut it
}

// readInBulk completes what it can of one form's records, and returns those that are left for the card route.
func (f formReader) readInBulk(ctx context.Context, formID int, records []*record) (left []*record, err error) {
	source, err := f.sourceOf(ctx, formID, len(records))
	if source == nil || err != nil {
		return records, err
	}
	cards, err := f.queryCards(ctx, source, records)
	if err != nil {
		return records, source.stopAt(err)
	}
	var found []*record
	for _, r := range records {
		if card := cards[r.ID]; card != nil && !card.doubtful && agrees(r.Card, card.Card) {
			found = append(found, r)
		} else {
			left = append(left, r)
		}
	}
	sample, rest := pickSample(found, cards)
	if err := f.readEach(ctx, sample); err != nil {
		return nil, err
	}
	layout := f.shapes[formID].layout
	if i := slices.IndexFunc(sample, func(r *record) bool { return !r.gone && !cards[r.ID].standsFor(r, layout) }); i >= 0 {
		if source.off = true; source.trusted > 0 {
			f.warnf("dataset %s disagreed with card %d, after %d other cards had been read through it: unless that card was just edited, export again with --each-card",
				source.dataset, sample[i].ID, source.trusted)
		}
		return append(left, rest...), nil
	}
	for _, r := range rest {
		r.fillFrom(cards[r.ID].Card)
	}
	source.trusted, source.off = source.trusted+len(rest), len(rest) == 0
	return left, nil
}

// sourceOf returns nil when reading that many cards one by one is cheaper, or is the only safe way.
func (f formReader) sourceOf(ctx context.Context, formID, cards int) (*bulkSource, error) {
	if f.opts.EachCard || cards < 3*sampleSize || f.shapes[formID].layout == nil {
		return nil, nil
	}
	source := f.sources[formID]
	if source == nil {
		info, err := f.service.Get(ctx, formID)
		source = &bulkSource{dataset: info.Dataset, versions: info.Version / 1000, off: info.Dataset == ""}
		if f.sources[formID] = source; err != nil {
			return nil, source.stopAt(err)
		}
	}
	if source.off || source.fields == nil && source.versions > cards/2 { // each version costs a call
		return nil, nil
	}
	if source.fields == nil {
		var err error
		if source.fields, err = f.service.LayoutOfAllVersions(ctx, formID); err != nil {
			return nil, source.stopAt(err)
		}
	}
	return source, nil
}

// stopAt turns the source off. It returns only a failure that the card route would have too.
func (s *bulkSource) stopAt(err error) error {
	s.off = true
	if code := fluig.CodeOf(err); code == fluig.ErrCanceled || code == fluig.ErrAuth || code == fluig.ErrLoginBlocked {
		return err
	}
	return nil
}

// queryCards reads the cards' own fields, and then each child table.
func (f formReader) queryCards(ctx context.Context, source *bulkSource, records []*record) (map[int]*bulkCard, error) {
	tables, wanted := map[string][]string{"": nil}, map[int]bool{}
	for field, table := range source.fields {
		tables[table] = append(tables[table], field)
	}
	for _, r := range records {
		wanted[r.ID] = true
	}
	cards := map[int]*bulkCard{}
	for _, table := range slices.Sorted(maps.Keys(tables)) {
		for _, ids := range idRanges(slices.Sorted(maps.Keys(wanted))) {
			query := dataset.Query{Constraints: []dataset.Constraint{{Field: "metadata#active", Initial: "true"}, ids}}
			if table != "" {
				query.Constraints = append(query.Constraints, dataset.Constraint{Field: "tablename", Initial: table})
			}
			if err := readTable(f.datasets.Run(ctx, source.dataset, query), table, tables[table], wanted, cards); err != nil {
				return nil, err
			}
		}
	}
	return cards, nil
}

// idRanges covers sorted ids with ranges whose ends have as many digits, since a form's dataset may compare them as text.
func idRanges(ids []int) (ranges []dataset.Constraint) {
	for _, id := range ids {
		if text := strconv.Itoa(id); len(ranges) > 0 && len(ranges[len(ranges)-1].Initial) == len(text) {
			ranges[len(ranges)-1].Final = text
		} else {
			ranges = append(ranges, dataset.Constraint{Field: "metadata#id", Initial: text, Final: text})
		}
	}
	return ranges
}

// readTable adds one answer to cards. The table "" has the cards' own fields, and comes first.
func readTable(answer *dataset.Result, table string, fields []string, wanted map[int]bool, cards map[int]*bulkCard) error {
	var card *bulkCard
	strays, places := 0, map[string]int{}
	for row, err := range answer.Raw() {
		if err != nil {
			return err
		}
		if len(places) == 0 {
			for i, name := range answer.Columns() {
				places[strings.ToLower(name)] = i
			}
		}
		cells := rowCells{row, places}
		id := cells.number("metadata#id")
		if !wanted[id] {
			if strays++; strays > maxStrays {
				return errUnusable
			}
			continue
		}
		values := cells.values(fields)
		version := cells.number("metadata#version")
		switch card = cards[id]; {
		case table == "":
			card = &bulkCard{Card: form.Card{ID: id, Version: version, Values: values}, doubtful: card != nil}
			cards[id] = card
		case card != nil:
			number := cells.number("wdk_sequence_id")
			repeated := slices.ContainsFunc(card.Rows, func(r form.Row) bool { return r.Number == number && r.Table == table })
			card.doubtful = card.doubtful || version != card.Version || number < 1 || repeated
			card.Rows = append(card.Rows, form.Row{Number: number, Table: table, Values: values})
		}
	}
	if card != nil {
		card.last = true
	}
	// A table or a field of an older version may be one that only the card route gives.
	if table != "" && slices.ContainsFunc(fields, func(field string) bool { return !containsFold(answer.Columns(), field) }) {
		return errUnusable
	}
	return nil
}

// rowCells finds a row's cells by name, in any letter case, as a database may change that.
type rowCells struct {
	row    []jsontext.Value
	places map[string]int
}

func (c rowCells) text(column string) (text string, found bool) {
	place, found := c.places[strings.ToLower(column)]
	if !found || place >= len(c.row) {
		return "", found
	}
	return output.TextOf(c.row[place]), true
}

func (c rowCells) number(column string) int {
	text, _ := c.text(column)
	number, _ := strconv.Atoi(text) // 0 is no id, version or row
	return number
}

func (c rowCells) values(fields []string) map[string]string {
	values := make(map[string]string, len(fields))
	for _, field := range fields {
		if text, found := c.text(field); found {
			values[field] = text
		}
	}
	return values
}

// agrees reports that the dataset shows what the list has just shown, as one that is synchronised on a schedule may not.
func agrees(listed, found form.Card) bool {
	for field, value := range found.Values {
		if own, known := listed.Values[field]; known && own != value {
			return false
		}
	}
	return listed.Version == 0 || listed.Version == found.Version
}

// pickSample takes the cards that a faulty answer would most likely get wrong, and then some at random.
func pickSample(records []*record, cards map[int]*bulkCard) (sample, rest []*record) {
	if len(records) <= sampleSize {
		return records, nil
	}
	picked := map[int]bool{records[0].ID: true, records[len(records)-1].ID: true}
	picked[slices.MaxFunc(records, func(a, b *record) int { return len(cards[a.ID].Rows) - len(cards[b.ID].Rows) }).ID] = true
	for _, r := range records {
		if cards[r.ID].last {
			picked[r.ID] = true
		}
	}
	order := rand.Perm(len(records))
	for _, i := range order {
		if len(picked) < sampleSize*2/3 && len(cards[records[i].ID].Rows) == 0 {
			picked[records[i].ID] = true
		}
	}
	for _, i := range order {
		if len(picked) < sampleSize {
			picked[records[i].ID] = true
		}
	}
	for _, r := range records {
		if picked[r.ID] {
			sample = append(sample, r)
		} else {
			rest = append(rest, r)
		}
	}
	return sample, rest
}

// standsFor reports that the export would hold the same values with c as with the card that was read by itself.
func (c *bulkCard) standsFor(read *record, layout form.Layout) bool {
	trial := record{Card: form.Card{Values: maps.Clone(read.listed)}}
	trial.fillFrom(c.Card)
	return maps.Equal(filledCells(trial.Card, layout), filledCells(read.Card, layout))
}

func filledCells(card form.Card, layout form.Layout) map[string]string {
	cells := maps.Clone(card.Values)
	for table, rows := range layout.Tables(card.Rows) {
		for _, row := range rows {
			for field, value := range row.Values {
				cells[table+"."+form.Cell(field, row.Number)] = value
			}
		}
	}
	maps.DeleteFunc(cells, func(_, value string) bool { return value == "" })
	return cells
}

func (r *record) fillFrom(card form.Card) {
	values := maps.Clone(card.Values)
	maps.Copy(values, r.Values)
	r.Values = values
	r.Rows = slices.SortedStableFunc(slices.Values(card.Rows), func(a, b form.Row) int { return cmp.Compare(a.Number, b.Number) })
}
