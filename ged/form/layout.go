package form

import (
	"bytes"
	"cmp"
	"context"
	"iter"

	"golang.org/x/net/html"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
)

// Layout maps each field of a form to its child table, or to "" for a top-level field.
type Layout map[string]string

// Layout reads the fields from the main file of the form's current version.
func (s *Service) Layout(ctx context.Context, id int) (Layout, error) {
	page, err := s.mainPage(ctx, id)
	if err != nil {
		return nil, err
	}
	layout, _ := parseLayout(page)
	return layout, nil
}

func (s *Service) mainPage(ctx context.Context, id int) ([]byte, error) {
	names, err := s.FileNames(ctx, id)
	if err != nil {
		return nil, err
	}
	main, err := s.mainFile(ctx, id, names)
	if err != nil {
		return nil, err
	}
	if main == "" {
		return nil, fluig.Errorf(fluig.ErrUnsupported, "the server does not say which file of form %d is the main one", id)
	}
	return s.File(ctx, id, 0, main)
}

// MayHaveRows reports whether a card of the form can hold child rows: some version has a child
// table, or its page cannot be found. A card keeps the tables of the version that it was made on.
// With an error it reports true.
func (s *Service) MayHaveRows(ctx context.Context, id int) (bool, error) {
	for layout, err := range s.layouts(ctx, id) {
		if err != nil || layout == nil || !blank(layout) {
			return true, err
		}
	}
	return false, nil
}

// LayoutOfAllVersions is [Service.Layout] with the fields of earlier versions too, which older cards
// keep. It is [fluig.ErrUnsupported] if a version's page cannot be found, or a field has changed table.
func (s *Service) LayoutOfAllVersions(ctx context.Context, id int) (Layout, error) {
	all := Layout{}
	for layout, err := range s.layouts(ctx, id) {
		if err != nil {
			return nil, err
		}
		if layout == nil {
			return nil, fluig.Errorf(fluig.ErrUnsupported, "the page of a version of form %d cannot be found", id)
		}
		for field, table := range layout {
			if later, known := all[field]; known && later != table {
				return nil, fluig.Errorf(fluig.ErrUnsupported, "field %s of form %d has not always been in the same table", field, id)
			}
			all[field] = table
		}
	}
	return all, nil
}

// layouts yields the layout of each version, newest first. It is nil for one whose page cannot be found.
func (s *Service) layouts(ctx context.Context, id int) iter.Seq2[Layout, error] {
	const versionStep = 1000
	return func(yield func(Layout, error) bool) {
		outline, err := s.Outline(ctx, id)
		if err != nil || outline.Main == "" {
			yield(nil, err)
			return
		}
		for version := outline.Version; version >= versionStep; version = (version - 1) / versionStep * versionStep {
			page, err := s.content(ctx, id, version, outline.Main)
			if err != nil && !wire.Answered(err) {
				yield(nil, err)
				return
			}
			layout, hasForm := parseLayout(page)
			if !hasForm {
				layout = nil
			}
			if !yield(layout, nil) {
				return
			}
		}
	}
}

func parseLayout(page []byte) (layout Layout, hasForm bool) {
	layout = Layout{}
	tables := []string{""} // the child table in force inside each open <table>
	tokens := html.NewTokenizer(bytes.NewReader(page))
	for tokens.Next() != html.ErrorToken {
		token, table := tokens.Token(), tables[len(tables)-1]
		if token.Type == html.EndTagToken && token.Data == "table" && len(tables) > 1 {
			tables = tables[:len(tables)-1]
		}
		if token.Type != html.StartTagToken && token.Type != html.SelfClosingTagToken {
			continue
		}
		switch token.Data {
		case "form":
			hasForm = true
		case "table":
			tables = append(tables, cmp.Or(attribute(token, "tablename"), table))
		case "input", "select", "textarea":
			if name := attribute(token, "name"); name != "" {
				layout[name] = table
			}
		}
	}
	return layout, hasForm
}

func attribute(token html.Token, key string) string {
	for _, a := range token.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

// Tables groups rows by child table. Fluig merges the rows of one number from
// every table under a single table name; the layout takes them apart. A field
// that the layout lacks, as all do in a nil one, stays under the server's name.
func (l Layout) Tables(rows []Row) map[string][]Row {
	tables := map[string][]Row{}
	for _, row := range rows {
		parts := map[string]map[string]string{}
		for name, value := range row.Values {
			table := cmp.Or(l[name], row.Table)
			if parts[table] == nil {
				parts[table] = map[string]string{}
			}
			parts[table][name] = value
		}
		for table, values := range parts {
			if table == row.Table || !blank(values) {
				tables[table] = append(tables[table], Row{Number: row.Number, Table: table, Values: values})
			}
		}
	}
	return tables
}

func blank(values map[string]string) bool {
	for _, value := range values {
		if value != "" {
			return false
		}
	}
	return true
}
