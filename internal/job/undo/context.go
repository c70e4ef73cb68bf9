package undo

import "context"

type contextKey struct{}

// NewContext tells the code that ctx reaches that its writes are being recorded in j, so that it can roll them back.
func NewContext(ctx context.Context, j *Journal) context.Context {
	return context.WithValue(ctx, contextKey{}, j)
}

// FromContext returns the journal that [NewContext] stored, or nil.
func FromContext(ctx context.Context) *Journal {
	j, _ := ctx.Value(contextKey{}).(*Journal)
	return j
}
