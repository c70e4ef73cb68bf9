package catalog

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/op"
)

type widgetList struct {
	Widgets []admin.Widget `json:"items"`
}

var _ = define(op.Spec{
	Tool: "fluig_widget_list", Command: "widget list", Toolset: "admin", Exposure: op.Extra,
	Summary: "List the custom widgets and layouts",
	Notes:   "Without an add-on, Fluig leaves some widgets out of its list. To upload one, deploy its folder.",
	Example: "fluig widget list --env demo",
	List:    "items", Columns: []string{"code", "type", "title", "version", "applicationContext"},
}, func(ctx context.Context, c *op.Call, _ noInput) (widgetList, error) {
	widgets, err := admin.New(c.Client).Widgets(ctx)
	return widgetList{widgets}, err
})
