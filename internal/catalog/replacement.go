package catalog

import (
	"context"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/op"
)

type replacementListInput struct {
	User       string `json:"user,omitempty" help:"Login of who is absent"`
	Substitute string `json:"substitute,omitempty" help:"Login of who stands in"`
	Limit      int    `json:"limit,omitempty" min:"1" help:"Most to return"`
}

type replacementList struct {
	Total        int                 `json:"total"`
	HasNext      bool                `json:"hasNext"`
	Replacements []admin.Replacement `json:"replacements"`
}

// Flat names the two people by login.
func (l replacementList) Flat() any {
	type row struct {
		User       string `json:"user"`
		Substitute string `json:"substitute"`
		From       string `json:"from"`
		To         string `json:"to"`
		Reason     string `json:"reason"`
		Processes  string `json:"processes"`
	}
	rows := []row{}
	for _, r := range l.Replacements {
		rows = append(rows, row{r.User.Login, r.Substitute.Login, r.Start.Format(time.DateOnly), r.End.Format(time.DateOnly), r.Reason, strings.Join(r.Processes, ", ")})
	}
	return map[string]any{"replacements": rows}
}

var _ = define(op.Spec{
	Tool: "fluig_user_replacements", Command: "replacement list", Toolset: "admin",
	Summary: "List who stands in for whom, past periods included",
	Notes:   "user is the absent person, replacedByUser the substitute.",
	Example: "fluig replacement list --env demo",
	List:    "replacements",
}, func(ctx context.Context, c *op.Call, in replacementListInput) (replacementList, error) {
	page, err := leadingItems(admin.New(c.Client).Replacements(ctx, admin.ReplacementListOptions{User: in.User, Substitute: in.Substitute}), in.Limit)
	return replacementList{len(page.Items), page.HasNext, page.Items}, err
})

type replacementRef struct {
	User       string `json:"user" arg:"user" help:"Login or code of who is absent"`
	Substitute string `json:"substitute" arg:"substitute" help:"Login or code of who stands in"`
}

type replacementSetInput struct {
	replacementRef
	From      string `json:"from,omitempty" help:"First day, as YYYY-MM-DD"`
	To        string `json:"to,omitempty" help:"Last day, as YYYY-MM-DD"`
	Tasks     *bool  `json:"tasks,omitempty" help:"Covers process tasks; true for a new one"`
	Documents *bool  `json:"documents,omitempty" help:"Covers document tasks; false for a new one"`
}

type replacementInForce struct {
	replacementRef
	admin.ReplacementTerms
}

var _ = define(op.Spec{
	Tool: "fluig_replacement_set", Command: "replacement set", Toolset: "admin", Exposure: op.Extra, Writes: op.ConfirmInProduction,
	Summary: "Let one user act for another, or change their period",
	Notes:   "A new one needs both days; otherwise what is absent is kept. A reason written in the portal may be lost.",
	Example: "fluig replacement set joao.araujo ana.souza --from 2026-07-01 --to 2026-07-15 --env demo",
}, func(ctx context.Context, c *op.Call, in replacementSetInput) (replacementInForce, error) {
	terms, err := byLogin(ctx, c, func() (admin.ReplacementTerms, error) {
		return admin.New(c.Client).SetReplacement(ctx, in.User, in.Substitute,
			admin.ReplacementTerms{From: in.From, To: in.To, Tasks: in.Tasks, Documents: in.Documents})
	}, &in.User, &in.Substitute)
	return replacementInForce{in.replacementRef, terms}, err
})

var _ = define(op.Spec{
	Tool: "fluig_replacement_delete", Command: "replacement delete", Toolset: "admin", Exposure: op.Extra, Writes: op.ConfirmInProduction,
	Summary: "End a replacement",
	Example: "fluig replacement delete marcia.goncalves ana.souza --env demo --dry-run",
}, func(ctx context.Context, c *op.Call, in replacementRef) (deletionOf[replacementInForce], error) {
	terms, err := byLogin(ctx, c, func() (admin.ReplacementTerms, error) {
		return admin.New(c.Client).DeleteReplacement(ctx, in.User, in.Substitute)
	}, &in.User, &in.Substitute)
	return deleted(replacementInForce{in, terms}, err)
})
