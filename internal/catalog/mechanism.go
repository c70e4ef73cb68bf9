package catalog

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/op"
)

type mechanismList struct {
	Mechanisms []admin.Mechanism `json:"items"`
}

var _ = define(op.Spec{
	Tool: "fluig_mechanism_list", Command: "mechanism list", Toolset: "admin", Exposure: op.Extra,
	Summary: "List the custom assignment mechanisms, with their code",
	Example: "fluig mechanism list --env demo",
	List:    "items", Columns: []string{"mechanismId", "name", "description"},
}, func(ctx context.Context, c *op.Call, _ noInput) (mechanismList, error) {
	mechanisms, err := admin.New(c.Client).Mechanisms(ctx)
	return mechanismList{mechanisms}, err
})

type mechanismRef struct {
	ID string `json:"mechanismId" arg:"mechanism" help:"Id, as processes name it"`
}

type mechanismGetInput struct {
	mechanismRef
	op.TextOptions
}

var _ = define(op.Spec{
	Tool: "fluig_mechanism_get", Command: "mechanism get", Toolset: "admin", Exposure: op.Extra,
	Summary: "Show the code of one mechanism",
	Example: "fluig mechanism get mec_gestor --env demo",
}, func(ctx context.Context, c *op.Call, in mechanismGetInput) (op.Text, error) {
	m, err := admin.New(c.Client).Mechanism(ctx, in.ID)
	if err != nil {
		return op.Text{}, err
	}
	return c.Text(in.TextOptions, m.Code)
})

type mechanismSaveInput struct {
	mechanismRef
	Code        string `json:"code" file:"file" help:"The whole script"`
	Name        string `json:"name,omitempty" blank:"ok" help:"Kept if absent; a new mechanism gets its id"`
	Description string `json:"description,omitempty" blank:"ok" help:"Kept if absent; a new mechanism gets its id"`
	syntaxGuard
}

var _ = define(op.Spec{
	Tool: "fluig_mechanism_save", Command: "mechanism save", Toolset: "admin", Exposure: op.Extra, Writes: op.ConfirmInProduction,
	Summary: "Create a mechanism, or replace its code",
	Notes:   "The script defines resolve(process, colleague), which returns a java.util.ArrayList of user codes, not logins.",
	Example: `fluig mechanism save mec_ana --code 'function resolve(p, c) { var u = new java.util.ArrayList(); u.add("00042"); return u; }' --env demo`,
}, func(ctx context.Context, c *op.Call, in mechanismSaveInput) (admin.Saved, error) {
	if err := in.checkScript(in.ID, in.Code); err != nil {
		return admin.Saved{}, err
	}
	return admin.New(c.Client).SaveMechanism(ctx, admin.Mechanism{ID: in.ID, Name: in.Name, Description: in.Description, Code: in.Code})
})

var _ = define(op.Spec{
	Tool: "fluig_mechanism_delete", Command: "mechanism delete", Toolset: "admin", Exposure: op.Extra, Writes: op.ConfirmAlways,
	Summary: "Delete a mechanism, and return its code",
	Notes:   "Processes that use it can no longer assign those tasks.",
	Example: "fluig mechanism delete mec_gestor --env demo --dry-run",
}, func(ctx context.Context, c *op.Call, in mechanismRef) (deletionOf[admin.Mechanism], error) {
	return deleted(admin.New(c.Client).DeleteMechanism(ctx, in.ID))
})
