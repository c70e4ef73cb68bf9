package catalog

import (
	"context"
	"errors"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/rm"
)

type serviceTestInput struct {
	Name string `json:"serviceCode" arg:"service" help:"Name of a REST service"`
}

var _ = define(op.Spec{
	Tool: "fluig_service_test", Command: "service test", Toolset: "rm", Exposure: op.Extra,
	Summary: "Have Fluig call the test address of a REST service",
	Notes:   "Fluig uses the credentials that it stores, so a wrong one counts as a failed login at the other end. Status 0 means that the call never left Fluig.",
	Example: "fluig service test Frete --env demo",
}, func(ctx context.Context, c *op.Call, in serviceTestInput) (admin.ServiceTest, error) {
	if err := checkIsREST(ctx, c, in.Name); err != nil {
		return admin.ServiceTest{}, err
	}
	test, err := admin.New(c.Client).TestService(ctx, in.Name)
	switch {
	case err != nil || test.OK:
		return test, err
	case test.Status == 0:
		return test, op.WithResult(fluig.Errorf(fluig.ErrRefused, "Fluig could not reach service %s: %s", in.Name, test.Answer))
	}
	return test, op.WithResult(fluig.Errorf(fluig.ErrRefused, "service %s answered Fluig with HTTP %d", in.Name, test.Status))
})

// checkIsREST leaves the check to the server where the services cannot be listed by a read.
func checkIsREST(ctx context.Context, c *op.Call, name string) error {
	services, _, err := rm.New(c.Client).Registrations(ctx)
	switch i := slices.IndexFunc(services, func(s rm.Registration) bool { return s.Name == name }); {
	case errors.Is(err, fluig.ErrReadOnly), errors.Is(err, fluig.ErrForbidden):
	case err != nil:
		return err
	case i < 0:
		return fluig.Errorf(fluig.ErrNotFound, "there is no service %q", name).WithHint("see their names: %s", hint.Command("service list"))
	case services[i].Type != "REST":
		return fluig.Errorf(fluig.ErrUnsupported, "service %s is %s, and Fluig has a test only for REST services", name, services[i].Type)
	}
	return nil
}
