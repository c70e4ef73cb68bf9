package export

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
)

const (
	cursorVersion = 1
	freshStart    = "name another cursor file to export everything again"
)

// Cursor says where an export ended. The zero value is the beginning.
type Cursor struct {
	Version int   `json:"exportCursor"`
	Scope   Scope `json:"scope"`

	// Requests up to After are done with, but for those in Open. Above it, only those in Closed are.
	After  int   `json:"after,omitempty"`
	Open   []int `json:"open,omitempty"`
	Closed []int `json:"closed,omitempty"`

	// Cards holds a digest of each card's content.
	Cards map[int]string `json:"cards,omitempty"`
}

// Scope is what a cursor is good for.
type Scope struct {
	Server  string `json:"server"`
	User    string `json:"user"` // others see other requests
	Subject string `json:"subject"`
	Filter  string `json:"filter"`
}

func newScope[T any](ctx context.Context, client *fluig.Client, kind string, subject T, filter map[string]any) (Scope, error) {
	me, err := client.Identity(ctx)
	var given []string
	for _, name := range slices.Sorted(maps.Keys(filter)) {
		value, _ := json.Marshal(filter[name])
		if !slices.Contains([]string{"null", "0", "false", `""`, "{}"}, string(value)) {
			given = append(given, name+"="+string(value))
		}
	}
	names, _ := json.Marshal(subject)
	return Scope{
		Server: fmt.Sprintf("%s, company %d", strings.ToLower(strings.TrimRight(client.Config().Host, "/")), me.Company),
		User:   me.Code, Subject: kind + " " + string(names), Filter: cmp.Or(strings.Join(given, " "), "none"),
	}, err
}

func (c *Cursor) check(now Scope) error {
	if c.Version == 0 {
		return nil
	}
	for _, part := range [][3]string{
		{"server", c.Scope.Server, now.Server}, {"user", c.Scope.User, now.User},
		{"export", c.Scope.Subject, now.Subject}, {"filter", c.Scope.Filter, now.Filter},
	} {
		if part[1] != part[2] {
			return fluig.Errorf(fluig.ErrInvalid, "the cursor belongs to another %s: it was made for %s, and this is %s", part[0], part[1], part[2]).WithHint(freshStart)
		}
	}
	return nil
}

// Start reads the target's cursor, which is nil if it has none.
func (t Target) Start() (*Cursor, error) {
	if t.Cursor == "" {
		return nil, nil
	}
	if t.isCursor(t.Path) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s cannot be both the export and its cursor", t.Path)
	}
	var cursor Cursor
	data, err := t.Files.ReadFile(t.Cursor)
	if errors.Is(err, fs.ErrNotExist) {
		return &cursor, nil
	} else if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(t.Cursor, data, "")
	if err == nil {
		err = json.Unmarshal([]byte(text), &cursor)
	}
	switch {
	case cursor.Version > cursorVersion:
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s is a cursor of format %d, and this program reads format %d", t.Cursor, cursor.Version, cursorVersion).
			WithHint("upgrade fluig, or " + freshStart)
	case err != nil, cursor.Version != cursorVersion:
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s is not an export cursor, or is damaged", t.Cursor).WithHint(freshStart)
	}
	// The rows in it would never be exported again.
	if _, err := t.Files.Stat(t.Path); err == nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s exists, and a continued export would replace it with only what changed", t.Path).
			WithHint("give each run its own file name, or remove the file once it is loaded")
	}
	return &cursor, nil
}

func (t Target) isCursor(path string) bool {
	return t.Cursor != "" && strings.EqualFold(t.Files.Abs(path), t.Files.Abs(t.Cursor))
}

func (t Target) advance(next *Cursor) error {
	data, err := json.Marshal(next)
	if err == nil {
		err = t.Files.WriteFile(t.Cursor, append(data, '\n'))
	}
	if err != nil {
		return fluig.Errorf(fluig.ErrPartial, "%s is complete, but the cursor did not advance, so the next run repeats these rows: %s", t.Path, err.Error())
	}
	return nil
}

func sorted[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func spanText(span period.Span) string {
	if span.Start.IsZero() && span.End.IsZero() {
		return ""
	}
	day := func(t time.Time, shift time.Duration) string {
		if t.IsZero() {
			return ""
		}
		return t.Add(shift).In(period.Zone()).Format(time.DateOnly)
	}
	return day(span.Start, 0) + ".." + day(span.End, -time.Second)
}
