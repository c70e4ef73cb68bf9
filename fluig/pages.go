package fluig

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"net/url"
	"strconv"
)

// Page is one page of a collection.
type Page[T any] struct {
	Items   []T  `json:"items"`
	HasNext bool `json:"hasNext"`
}

// GetPage fetches one page, counted from 1. opts is url.Values, a struct with
// `url` tags, or nil; its pageSize defaults to 100.
func GetPage[T any](ctx context.Context, c *Client, path string, opts any, number int) (Page[T], error) {
	page, _, err := getPage[T](ctx, c, path, opts, number)
	return page, err
}

func getPage[T any](ctx context.Context, c *Client, path string, opts any, number int) (page Page[T], items []byte, err error) {
	given, err := queryValues(opts)
	if err != nil {
		return page, nil, err
	}
	values := url.Values{"pageSize": {"100"}}
	maps.Copy(values, given)
	values.Set("page", strconv.Itoa(number))
	req := Request{Effect: Read, Path: path, Query: values}

	var envelope struct {
		Items   json.RawMessage
		HasNext bool
	}
	if err := c.JSON(ctx, req, &envelope); err != nil {
		return page, nil, err
	}
	if envelope.Items == nil {
		return page, nil, c.BadAnswer(req, errors.New("no items member"))
	}
	page = Page[T]{Items: []T{}, HasNext: envelope.HasNext}
	decoder := json.NewDecoder(bytes.NewReader(envelope.Items))
	decoder.UseNumber()
	if err := decoder.Decode(&page.Items); err != nil {
		return page, nil, c.BadAnswer(req, err)
	}
	return page, envelope.Items, nil
}

// Pages yields every item of a collection, fetching pages as the loop
// advances. An error ends the sequence. opts is as for [GetPage].
func Pages[T any](ctx context.Context, c *Client, path string, opts any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var previous []byte
		for number := 1; ; number++ {
			page, items, err := getPage[T](ctx, c, path, opts, number)
			if err == nil && bytes.Equal(items, previous) {
				err = c.BadAnswer(Request{Path: path}, errors.New("the server repeats a page"))
			}
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if !page.HasNext || len(page.Items) == 0 {
				return
			}
			previous = items
		}
	}
}

// Collect gathers a sequence into a slice, which is never nil on success.
func Collect[T any](seq iter.Seq2[T, error]) ([]T, error) {
	items := []T{}
	for item, err := range seq {
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}
