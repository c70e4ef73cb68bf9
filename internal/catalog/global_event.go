package catalog

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/op"
)

type globalEventList struct {
	Events []admin.GlobalEvent `json:"items"`
}

var _ = define(op.Spec{
	Tool: "fluig_globalevent_list", Command: "event list", Toolset: "admin",
	Summary: "List the global events, with their code",
	Example: "fluig event list --env demo",
	List:    "items", Columns: []string{"eventId", "code"},
}, func(ctx context.Context, c *op.Call, _ noInput) (globalEventList, error) {
	events, err := admin.New(c.Client).GlobalEvents(ctx)
	return globalEventList{events}, err
})

type globalEventRef struct {
	ID string `json:"eventId" arg:"event" help:"Name of the event's function, such as afterCreateUser"`
}

type globalEventGetInput struct {
	globalEventRef
	op.TextOptions
}

var _ = define(op.Spec{
	Tool: "fluig_globalevent_get", Command: "event get", Toolset: "admin", Exposure: op.Extra,
	Summary: "Show the code of one global event",
	Example: "fluig event get afterCreateUser --env demo",
}, func(ctx context.Context, c *op.Call, in globalEventGetInput) (op.Text, error) {
	event, err := admin.New(c.Client).GlobalEvent(ctx, in.ID)
	if err != nil {
		return op.Text{}, err
	}
	return c.Text(in.TextOptions, event.Code)
})

type globalEventSaveInput struct {
	globalEventRef
	Code string `json:"code" file:"file" help:"The whole script"`
	syntaxGuard
}

var _ = define(op.Spec{
	Tool: "fluig_globalevent_save", Command: "event save", Toolset: "admin", Writes: op.ConfirmInProduction,
	Summary: "Create a global event, or replace its code",
	Notes:   "It applies to the whole tenant at once. Fluig takes only the whole list, so the save stops if that cannot be read or changes meanwhile.",
	Example: `fluig event save afterActivateUser --code 'function afterActivateUser(login) { log.info(login); }' --env demo`,
}, func(ctx context.Context, c *op.Call, in globalEventSaveInput) (admin.Saved, error) {
	if err := in.checkScript(in.ID, in.Code); err != nil {
		return admin.Saved{}, err
	}
	return admin.New(c.Client).SaveGlobalEvent(ctx, admin.GlobalEvent{ID: in.ID, Code: in.Code})
})

// deletionOf is the result of a delete: what there was.
type deletionOf[T any] struct {
	Deleted T `json:"deleted"`
}

func deleted[T any](was T, err error) (deletionOf[T], error) { return deletionOf[T]{was}, err }

var _ = define(op.Spec{
	Tool: "fluig_globalevent_delete", Command: "event delete", Toolset: "admin", Writes: op.ConfirmOrPreview,
	Summary: "Delete a global event, and return its code",
	Notes:   "Without confirmation it only shows what would go.",
	Example: "fluig event delete afterDeactivateUser --env demo --dry-run",
}, func(ctx context.Context, c *op.Call, in globalEventRef) (deletionOf[admin.GlobalEvent], error) {
	return deleted(admin.New(c.Client).DeleteGlobalEvent(ctx, in.ID))
})
