package catalog

import (
	"context"
	"errors"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/job/batch"
	"github.com/go-fluig/go-fluig/internal/op"
)

func (in cardValues) IsBatch() bool { return in.Input != "" }

func (in cardValues) check(blanks blankCells) error {
	switch {
	case in.IsBatch():
		return nil
	case in.Values == nil:
		return fluig.Errorf(fluig.ErrInvalid, "give --field or --input")
	}
	return in.checkOne(blanks)
}

func (in cardCreateInput) Validate() error { return in.check(blankCells{}) }

func (in cardUpdateInput) Validate() error {
	if (in.CardID != 0) == in.IsBatch() {
		return fluig.Errorf(fluig.ErrInvalid, "give either a card's id or --input")
	}
	return in.check(in.blankCells)
}

func createCards(ctx context.Context, c *op.Call, in cardCreateInput) (any, error) {
	if !in.IsBatch() {
		return createCard(ctx, c, in)
	}
	formID := int(in.FormID)
	return runBatch(ctx, c, batch.Job{
		Command: "card create", Subject: strconv.Itoa(formID), Arguments: in.Values, Kind: batch.CardCreations(c.Client, formID), Fields: in.Values, Unchecked: in.Unchecked,
		Check: func(*batch.Item) error { return nil },
		Send: func(ctx context.Context, client *fluig.Client, item *batch.Item) (int, []string, error) {
			card, err := form.New(client).Unchecked().CreateCard(ctx, formID, item.Fields)
			return card.ID, card.Warnings, err
		},
	}, in.batchInput)
}

// exportedVersion is the column in which an export gives each card's version.
const exportedVersion = "cardVersion"

// compareWithExport reports a row of an export that the card already matches, and refuses one that would undo a newer version.
func compareWithExport(ctx context.Context, forms *form.Service, formID int, item *batch.Item) (unedited bool, err error) {
	var version int
	if err := numberOption(item, exportedVersion, &version); err != nil || version == 0 {
		return false, err
	}
	card, err := forms.Card(ctx, formID, item.Target)
	if err != nil {
		return false, err
	}
	if unedited = batch.Holds(card, item.Fields); !unedited && card.Version != version {
		return false, fluig.Errorf(fluig.ErrConflict, "card %d has changed since it was exported, from version %d to %d; export it again, or overwrite it with --ignore-column %s",
			card.ID, version, card.Version, exportedVersion)
	}
	return unedited, nil
}

func updateCards(ctx context.Context, c *op.Call, in cardUpdateInput) (any, error) {
	if !in.IsBatch() {
		return updateCard(ctx, c, in)
	}
	formID := int(in.FormID)
	return runBatch(ctx, c, batch.Job{
		Command: "card update", Subject: strconv.Itoa(formID), Arguments: []any{in.Values, in.ClearBlank}, Kind: batch.CardUpdates(c.Client, formID),
		IDColumns: []string{"cardId", "card"}, Options: []string{exportedVersion}, Fields: in.Values, Unchecked: in.Unchecked, ClearBlank: in.ClearBlank,
		Check: func(item *batch.Item) error {
			if len(item.Fields) == 0 {
				return errors.New("it has no value to write; --clear-blank makes blank cells empty their fields")
			}
			return numberOption(item, exportedVersion, new(int))
		},
		Send: func(ctx context.Context, client *fluig.Client, item *batch.Item) (int, []string, error) {
			if unedited, err := compareWithExport(ctx, form.New(client), formID, item); unedited || err != nil {
				return item.Target, nil, err
			}
			card, err := form.New(client).Unchecked().UpdateCard(ctx, formID, item.Target, item.Fields)
			return item.Target, card.Warnings, err
		},
	}, in.batchInput)
}
