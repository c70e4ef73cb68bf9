package catalog

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/op"
)

var _ = define(op.Spec{
	Tool: "fluig_server_status", Command: "server status", Toolset: "admin", Exposure: op.Extra,
	Summary: "Show the server's version, health, database and load",
	Notes:   "Needs an administrator. A failing monitor is not an error: look at healthy.",
	Example: "fluig server status --env demo",
}, func(ctx context.Context, c *op.Call, _ noInput) (admin.Status, error) {
	return admin.New(c.Client).Status(ctx)
})

type monitorList struct {
	Monitors []admin.Monitor `json:"items"`
}

var _ = define(op.Spec{
	Tool: "fluig_server_monitors", Command: "server monitors", Toolset: "admin", Exposure: op.Extra,
	Summary: "List the server's own health checks",
	Notes:   "Needs an administrator. NONE means that the service is not configured.",
	Example: "fluig server monitors --env demo",
	List:    "items",
}, func(ctx context.Context, c *op.Call, _ noInput) (monitorList, error) {
	monitors, err := admin.New(c.Client).Monitors(ctx)
	return monitorList{monitors}, err
})

var _ = define(op.Spec{
	Tool: "fluig_server_statistics", Command: "server statistics", Toolset: "admin", Exposure: op.Extra,
	Summary: "Show every statistic of the server, as it sends them",
	Notes:   "Needs an administrator.",
	Example: "fluig server statistics --env demo --jq .MEMORY",
}, func(ctx context.Context, c *op.Call, _ noInput) (admin.Statistics, error) {
	return admin.New(c.Client).Statistics(ctx)
})
