package bpm

import (
	"context"

	"github.com/go-fluig/go-fluig/dataset"
)

// ErrorLogOptions adjusts [Service.ErrorLog].
type ErrorLogOptions struct {
	Details bool // add the call's parameters and the stack trace, which can hold form data
}

// ErrorLog reads the engine's record of a request's last failure: one row at most. No API gives it, so
// this saves, runs and removes a scratch dataset, which a read-only client refuses.
// [Service.Why] needs no write.
func (s *Service) ErrorLog(ctx context.Context, id int, opts ErrorLogOptions) (dataset.Table, error) {
	if _, err := s.readRequest(ctx, id); err != nil {
		return dataset.Table{}, err
	}
	me, err := s.client.Identity(ctx)
	if err != nil {
		return dataset.Table{}, err
	}
	columns := "INSTANCE_ID, STATE_SEQUENCE, EXECUTOR_USER_CODE, METHOD, ERROR_MESSAGE, CREATED_AT"
	if opts.Details {
		columns += ", DATA, ERROR_LOG"
	}
	// Tenants share the table, and their request numbers overlap.
	return dataset.New(s.client).QuerySQL(ctx, dataset.SQL{
		Text: "SELECT " + columns + " FROM PROCES_WORKFLOW_ERROR_LOG WHERE TENANT_ID = ? AND INSTANCE_ID = ?",
		Args: []any{me.Company, id}, MaxRows: 50,
	})
}
