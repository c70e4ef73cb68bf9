package catalog

import (
	"context"
	"iter"
	"reflect"

	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
)

// readAhead is the largest page that Fluig is asked for, so that the next is fetched while one is printed.
const readAhead = 1000

// paged is the result of a list that can be long. Embed it, fill it with [readPages], and return a pointer.
type paged[T any] struct {
	Items   []T  `json:"items"`
	HasNext bool `json:"hasNext"`

	stream *output.Stream
}

// Stream implements [output.Streamer].
func (p *paged[T]) Stream() *output.Stream { return p.stream }

// pages says how to read a list.
type pages[T any] struct {
	open  func(context.Context) iter.Seq2[T, error]
	limit int // 0 for all
	// anyMembers is set when an item can have members that its type does not declare, such as a form's fields.
	anyMembers bool
}

// readPages gives an agent its items now. For the command line or a file it leaves them
// to be fetched while they are printed, so that memory does not grow with their number.
func readPages[T any](ctx context.Context, c *op.Call, into *paged[T], from pages[T]) error {
	into.Items = []T{}
	if !c.Streams() {
		page, err := leadingItems(from.open(ctx), from.limit)
		into.Items, into.HasNext = page.Items, page.HasNext
		return err
	}
	items := parallel.Ahead(ctx, readAhead, func(ctx context.Context) iter.Seq2[any, error] {
		return func(yield func(any, error) bool) {
			count := 0
			for item, err := range from.open(ctx) {
				if into.HasNext = err == nil && from.limit > 0 && count == from.limit; into.HasNext || !yield(item, err) || err != nil {
					return
				}
				count++
				c.Progress(op.Progress{Label: "rows", Done: int64(count)})
			}
		}
	})
	into.stream = &output.Stream{Items: items, Row: reflect.TypeFor[T](), Open: from.anyMembers}
	return nil
}

// listOf is [readPages] for a result that has only its items.
func listOf[T any](ctx context.Context, c *op.Call, limit int, open func(context.Context) iter.Seq2[T, error]) (*paged[T], error) {
	list := &paged[T]{}
	return list, readPages(ctx, c, list, pages[T]{open: open, limit: limit})
}

// converted yields what convert makes of each item.
func converted[T, U any](items iter.Seq2[T, error], convert func(T) (U, error)) iter.Seq2[U, error] {
	return func(yield func(U, error) bool) {
		for item, err := range items {
			var made U
			if err == nil {
				made, err = convert(item)
			}
			if !yield(made, err) || err != nil {
				return
			}
		}
	}
}
