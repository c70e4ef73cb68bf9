package dataset

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
)

// pager reads a dataset a page at a time.
//
// Fluig gives no total and no sign of a next page, and a script may ignore the
// limit or the offset. So each request asks for one row more than a page, and
// the next page must start with that row. A page is held back until it has
// passed this check.
type pager struct {
	out     *stream
	size    int
	offset  int
	columns []string

	page, previous [][]jsontext.Value
	unpaged        bool // the server ignored the limit, so its one answer is streamed
}

func (s *Service) fetchPages(ctx context.Context, p plan, out *stream) error {
	pages := &pager{out: out, size: p.PageSize}
	for {
		strays, err := s.fetch(ctx, p, p.request(pages.offset, pages.size+1), pages)
		out.warnOfStrays(strays)
		if errors.Is(err, fluig.ErrNotFound) && pages.offset > 0 {
			return pages.cannotPage("it disappeared")
		}
		if err != nil || pages.unpaged {
			return err
		}
		if more, err := pages.turn(); err != nil || !more {
			return err
		}
	}
}

func (p *pager) Columns(names []string) error {
	if p.offset == 0 {
		p.columns = names
		return p.out.Columns(names)
	}
	if len(names) > 0 && !slices.Equal(names, p.columns) {
		return p.cannotPage("its columns changed")
	}
	return nil
}

func (p *pager) Row(cells []jsontext.Value) error {
	switch {
	case p.unpaged:
		return p.out.Row(cells)
	case len(p.page) <= p.size:
		p.page = append(p.page, cloneCells(cells))
		return nil
	case p.offset > 0:
		return p.cannotPage("it sent more rows than were asked for")
	}
	p.unpaged = true
	p.out.warn("the dataset ignores the page size, so all its rows came in one answer")
	return p.emit(append(p.page, cells))
}

// turn checks the page just read, passes it on and reports whether another may follow.
func (p *pager) turn() (more bool, err error) {
	page := p.page
	overlaps := len(p.previous) > p.size
	if p.offset > 0 && len(page) == 1 && isPhantom(page[0]) && (!overlaps || !sameRow(page[0], p.previous[p.size])) {
		page = nil
	}
	switch {
	case p.offset > 0 && slices.EqualFunc(page, p.previous, sameRow):
		return false, p.cannotPage("it repeated a page, so it probably ignores the offset")
	case overlaps && (len(page) == 0 || !sameRow(page[0], p.previous[p.size])):
		return false, p.cannotPage("its rows moved or changed between pages")
	}
	if err := p.emit(page[:min(len(page), p.size)]); err != nil {
		return false, err
	}
	p.offset, p.previous, p.page = p.offset+p.size, page, nil
	// A full page without the extra row may not be the last: the server may limit its answers.
	return len(page) >= p.size && p.out.rows != p.out.plan.Limit, nil
}

func (p *pager) emit(rows [][]jsontext.Value) error {
	for _, row := range rows {
		if err := p.out.Row(row); err != nil {
			return err
		}
	}
	return nil
}

func (p *pager) cannotPage(why string) error {
	return fluig.Errorf(fluig.ErrBadAnswer, "dataset %q cannot be paged past row %d: %s", p.out.plan.id, p.offset, why).
		WithHint("run it without a page size, or order it by a unique column and include that column")
}

func sameRow(a, b []jsontext.Value) bool {
	return slices.EqualFunc(a, b, func(x, y jsontext.Value) bool { return bytes.Equal(x, y) })
}
