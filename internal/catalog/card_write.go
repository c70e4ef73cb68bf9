package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/op"
)

// cardReceipt is a card after a write, or what a delete removed.
type cardReceipt struct {
	OK      bool              `json:"ok"`
	FormID  int               `json:"documentId"`
	CardID  int               `json:"cardId"`
	RowID   int               `json:"rowId,omitempty"`
	Version int               `json:"version,omitempty"`
	Values  map[string]string `json:"values,omitempty"`
	Removed map[string]string `json:"removed,omitempty"`

	Warnings []string `json:"warnings,omitempty"`
}

// cardWritten keeps the result of a partial write, whose card exists.
func cardWritten(card form.Card, err error) (cardReceipt, error) {
	if errors.Is(err, fluig.ErrPartial) && card.ID != 0 {
		err = op.WithResult(err)
	}
	return cardReceipt{OK: err == nil, FormID: card.FormID, CardID: card.ID, Version: card.Version, Values: card.Cells(), Warnings: card.Warnings}, err
}

// fieldCheck belongs in the input of every operation that writes form fields.
type fieldCheck struct {
	Unchecked bool `json:"unchecked,omitempty" help:"Do not check fields against the form"`
}

func (f fieldCheck) forms(c *op.Call) *form.Service {
	if f.Unchecked {
		return form.New(c.Client).Unchecked()
	}
	return form.New(c.Client)
}

type cardValues struct {
	Values map[string]string `json:"values" shell:"optional" flag:"field" help:"Field to set; a child row's is field___N"`
	fieldCheck

	batchInput `tool:"-"`
}

type cardCreateInput struct {
	cardFormRef
	cardValues
}

func createCard(ctx context.Context, c *op.Call, in cardCreateInput) (cardReceipt, error) {
	return cardWritten(in.forms(c).CreateCard(ctx, int(in.FormID), in.Values))
}

var _ = define(op.Spec{
	Tool: "fluig_card_create", Command: "card create", Toolset: "form", Exposure: op.Extra, Writes: op.ConfirmAlways, Additive: true,
	Summary: "Add a card to a form",
	Notes:   "The form's validateForm may refuse it. A value that its inputFields rewrites is a warning.",
	Example: "fluig card create 22 --field codigo=004 --field 'nome=Gráfica Exemplo' --env demo --yes\n" +
		`printf 'codigo;nome\n005;Tintas Sul\n006;Aço Norte\n' | fluig card create 22 --input - --env demo --yes`,
}, createCards)

type cardUpdateInput struct {
	cardFormRef
	CardID op.ID `json:"cardId" shell:"optional" arg:"card" help:"Card's id"`
	cardValues
	blankCells `tool:"-"`
}

func updateCard(ctx context.Context, c *op.Call, in cardUpdateInput) (cardReceipt, error) {
	return cardWritten(in.forms(c).UpdateCard(ctx, int(in.FormID), int(in.CardID), in.Values))
}

var _ = define(op.Spec{
	Tool: "fluig_card_update", Command: "card update", Toolset: "form", Exposure: op.Extra, Writes: op.ConfirmAlways,
	Summary: "Change fields of a card, and keep the rest",
	Notes:   "The whole card is sent, so child rows are kept and the form's validateForm sees every field. A value that its inputFields rewrites is a warning.",
	Example: "fluig card update 21 26 --field valor=400,00 --field quantidade___2=60 --env demo --yes\n" +
		`printf 'cardId;nome\n23;Tintas Sul\n24;Aço Norte\n' | fluig card update 22 --input - --env demo --yes`,
}, updateCards)

func deleteCard(ctx context.Context, c *op.Call, in cardRef) (cardReceipt, error) {
	card, err := form.New(c.Client).DeleteCard(ctx, int(in.FormID), int(in.CardID))
	return cardReceipt{OK: true, FormID: card.FormID, CardID: card.ID, Removed: card.Cells()}, err
}

var _ = define(op.Spec{
	Tool: "fluig_card_delete", Command: "card delete", Toolset: "form", Exposure: op.Extra, Writes: op.ConfirmAlways,
	Summary: "Delete a card, and show what it held",
	Notes:   "An id that is not a card of that form is refused: Fluig itself would delete any document.",
	Example: "fluig card delete 22 25 --env demo --yes",
}, deleteCard)

type cardSaveInput struct {
	cardFormRef
	CardID op.ID           `json:"cardId,omitempty" arg:"card" help:"Card's id; needed except to create one"`
	RowID  op.ID           `json:"rowId,omitempty" flag:"row" help:"Number of the child row to update or delete"`
	Action string          `json:"acao" flag:"action" enum:"criar,atualizar,apagar,criarLinha,editarLinha,apagarLinha" words:"create,update,delete,add-row,update-row,delete-row" help:"Create, update or delete the card, or one child row"`
	Data   json.RawMessage `json:"dados,omitempty" flag:"field" help:"Fields to set: {name: value}, or {values: [{fieldId, value}]}"`
	fieldCheck
}

// Validate refuses an argument that the action would ignore: apagar with a row would delete the whole card.
func (in cardSaveInput) Validate() error {
	for _, argument := range []struct {
		name          string
		given, needed bool
	}{
		{"a card id", in.CardID != 0, in.Action != "criar"},
		{"a row number", in.RowID != 0, in.Action == "editarLinha" || in.Action == "apagarLinha"},
		{"fields", in.Data != nil && string(in.Data) != "{}", !strings.HasPrefix(in.Action, "apagar")},
	} {
		if argument.needed && !argument.given {
			return fluig.Errorf(fluig.ErrInvalid, "this action needs %s", argument.name)
		}
		if argument.given && !argument.needed {
			return fluig.Errorf(fluig.ErrInvalid, "this action does not take %s", argument.name).WithHint("leave it out, or choose another action")
		}
	}
	_, err := in.values()
	return err
}

func (in cardSaveInput) values() (map[string]string, error) {
	if in.Data == nil {
		return nil, nil
	}
	data, err := op.ParseArgs(in.Data)
	if list, isList := data["values"].([]any); isList && len(data) == 1 {
		data, err = fieldsOfList(list)
	}
	if err != nil {
		return nil, err
	}
	return op.Texts(data, "dados")
}

func fieldsOfList(list []any) (op.Args, error) {
	fields := op.Args{}
	for _, item := range list {
		cell, _ := item.(op.Args)
		name, _ := cell["fieldId"].(string)
		if _, twice := fields[name]; twice || name == "" {
			return nil, fluig.Errorf(fluig.ErrInvalid, "each item of dados.values needs a fieldId of its own, and a value")
		}
		fields[name] = cell["value"]
	}
	return fields, nil
}

var _ = define(op.Spec{
	Tool: "fluig_card_save", Command: "card save", Toolset: "form", Writes: op.ConfirmAlways,
	Summary: "Create, update or delete a card or one of its child rows",
	Notes:   "The actions criar, atualizar and apagar create, update and delete a card, and those with Linha one child row. An update keeps the other fields and the child rows. Deleting a row removes that number from every child table. The form's validateForm may refuse a write.",
	Example: `fluig card save 21 26 --action add-row --field produto=Grampos --field quantidade=5 --env demo --yes
fluig card save 21 26 --action delete-row --row 3 --env demo --yes`,
}, func(ctx context.Context, c *op.Call, in cardSaveInput) (receipt cardReceipt, err error) {
	values, err := in.values()
	if err != nil {
		return receipt, err
	}
	forms, card := in.forms(c), cardRef{in.cardFormRef, in.CardID}
	formID, cardID, rowID := int(in.FormID), int(in.CardID), int(in.RowID)
	switch in.Action {
	case "criar":
		return createCard(ctx, c, cardCreateInput{in.cardFormRef, cardValues{Values: values, fieldCheck: in.fieldCheck}})
	case "atualizar":
		return updateCard(ctx, c, cardUpdateInput{cardFormRef: in.cardFormRef, CardID: in.CardID, cardValues: cardValues{Values: values, fieldCheck: in.fieldCheck}})
	case "apagar":
		return deleteCard(ctx, c, card)
	case "apagarLinha":
		row, err := forms.DeleteRow(ctx, formID, cardID, rowID)
		return cardReceipt{OK: true, FormID: formID, CardID: cardID, RowID: rowID, Removed: row.Values}, err
	case "editarLinha":
		receipt, err = cardWritten(forms.UpdateRow(ctx, formID, cardID, rowID, values))
	default:
		var after form.Card
		if after, err = forms.AddRow(ctx, formID, cardID, values); len(after.Rows) > 0 {
			rowID = after.Rows[len(after.Rows)-1].Number
		}
		receipt, err = cardWritten(after, err)
	}
	receipt.RowID = rowID
	return receipt, err
})
