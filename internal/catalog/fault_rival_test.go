package catalog_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

const (
	rivalMark   = "RIVAL"
	rivalScript = "function createDataset() { return '" + rivalMark + "'; }\n"
	rivalDay    = "2031-12-30"
)

// rival is another user, who changes the thing that a command is about to write to.
type rival struct {
	change func() error
	read   func() (any, error) // shows rivalMark or rivalDay for as long as the change is there
}

func errorOf[T any](_ T, err error) error { return err }

// rivalFor returns false for a write that replaces nothing, such as a start, or whose effect is unknown, such as SQL.
func rivalFor(ctx context.Context, c *fluig.Client, action, kind, key string) (rival, bool) {
	group, last, _ := strings.Cut(key, "/")
	id, _ := strconv.Atoi(cmp.Or(last, key))
	forms, documents, processes, admins := form.New(c), ged.New(c), bpm.New(c), admin.New(c)
	editCard := func(formID, cardID int) error {
		card, err := forms.Card(ctx, formID, cardID)
		if len(card.Rows) > 0 { // an update sends all rows back
			field := slices.Max(slices.Collect(maps.Keys(card.Rows[0].Values)))
			return errorOf(forms.UpdateCard(ctx, formID, cardID, map[string]string{form.Cell(field, card.Rows[0].Number): rivalMark}))
		}
		for _, field := range []string{"justificativa", "nome", "colaborador"} {
			if _, found := card.Values[field]; found {
				return errorOf(forms.UpdateCard(ctx, formID, cardID, map[string]string{field: rivalMark}))
			}
		}
		return cmp.Or[error](err, fluig.ErrNotFound)
	}
	teams := map[string]admin.Teams{fluig.KindGroup: admins.Groups(), fluig.KindRole: admins.Roles()}[kind]
	script := []processxml.Event{{ID: "afterProcessCreate", Code: rivalScript}}
	formID, _ := strconv.Atoi(group)
	switch isNew := action == "create"; {
	case kind == fluig.KindDataset && action != "convert":
		return rival{func() error { return errorOf(dataset.New(c).Save(ctx, key, rivalScript, dataset.SaveOptions{})) },
			func() (any, error) { info, err := dataset.New(c).Read(ctx, key); return info.Source, err }}, true
	case kind == fluig.KindGlobalEvent:
		return rival{func() error {
			return errorOf(admins.SaveGlobalEvent(ctx, admin.GlobalEvent{ID: key, Code: rivalScript}))
		},
			func() (any, error) { return admins.GlobalEvent(ctx, key) }}, true
	case kind == fluig.KindMechanism:
		return rival{func() error { return errorOf(admins.SaveMechanism(ctx, admin.Mechanism{ID: key, Code: rivalScript})) },
			func() (any, error) { return admins.Mechanism(ctx, key) }}, true
	case kind == fluig.KindReplacement:
		return rival{func() error {
			return errorOf(admins.SetReplacement(ctx, group, last, admin.ReplacementTerms{From: "2031-01-01", To: rivalDay}))
		}, func() (any, error) { return admins.Replacement(ctx, group, last) }}, true
	case isNew:
	case kind == fluig.KindForm:
		return rival{func() error {
			return errorOf(forms.Save(ctx, id, form.Edit{Events: []form.Event{{ID: "afterSaveNew", Code: rivalScript}}}, form.SaveOptions{}))
		}, func() (any, error) { return forms.Events(ctx, id) }}, true
	case kind == fluig.KindCard:
		return rival{func() error { return editCard(formID, id) }, func() (any, error) { return forms.Card(ctx, formID, id) }}, true
	case kind == fluig.KindRequest && action == "move":
		return rival{func() error {
			r, err := processes.Request(ctx, id)
			return cmp.Or(err, editCard(r.FormID, r.CardID))
		}, func() (any, error) { return processes.Card(ctx, id) }}, true
	case kind == fluig.KindDocument && action != "restore":
		return rival{func() error { return errorOf(documents.Rename(ctx, id, rivalMark)) }, func() (any, error) { return documents.Get(ctx, id) }}, true
	case kind == "document content" && action == "update":
		return rival{func() error {
			doc, err := documents.Describe(ctx, id)
			return cmp.Or(err, errorOf(documents.Replace(ctx, doc, []byte(rivalMark))))
		}, func() (any, error) {
			doc, err := documents.Describe(ctx, id)
			return map[bool]string{true: rivalMark}[doc.Size == int64(len(rivalMark))], err
		}}, true
	case kind == fluig.KindUser:
		return rival{func() error {
			return errorOf(admins.UpdateUser(ctx, key, admin.Profile{Email: rivalMark + "@ipe.example"}))
		},
			func() (any, error) { return admins.User(ctx, key) }}, true
	case (kind == fluig.KindGroup || kind == fluig.KindRole) && action == "update":
		return rival{func() error { return errorOf(teams.SetDescription(ctx, key, rivalMark)) }, func() (any, error) { return teams.Get(ctx, key) }}, true
	case kind == fluig.KindProcessVersion && action == "import":
		return rival{func() error {
			return errorOf(processes.SetEvents(ctx, group, script, bpm.SetEventsOptions{Release: true}))
		},
			func() (any, error) { return processes.Export(ctx, group, 0) }}, true
	case kind == fluig.KindProcessVersion && action == "update":
		return rival{func() error { return errorOf(processes.PatchEvents(ctx, group, id, script)) },
			func() (any, error) { return processes.Export(ctx, group, id) }}, true
	}
	return rival{}, false
}

var listedChange = regexp.MustCompile(`^(\S+) (document content|process version|global event|\S+) (.+)$`)

// TestFaultsFromAnotherUser lets a second user change the same thing after each read of each write.
func TestFaultsFromAnotherUser(t *testing.T) {
	eachWrite(t, func(t *testing.T, s script, _ bool) {
		w, args := s(t)
		old := newEntries(t, w, nil)
		usual := runScript(w, args)
		for _, entry := range newEntries(t, w, old) {
			for change := range strings.SplitSeq(entry.Changes, ", ") {
				parts := listedChange.FindStringSubmatch(change)
				if _, replaces := rivalFor(t.Context(), w.Client, parts[1], parts[2], parts[3]); replaces {
					t.Run(change, func(t *testing.T) { checkRival(t, s, usual.requests, parts[1], parts[2], parts[3]) })
				}
			}
		}
	})
}

func newEntries(t *testing.T, w *shell.World, old []undo.Summary) []undo.Summary {
	list, err := undo.Open(w.Config.StateDir).List("", 1000)
	testkit.NoError(t, err)
	return slices.DeleteFunc(list.Entries, func(e undo.Summary) bool { return slices.Contains(old, e) })
}

// checkRival allows a change to be overwritten in two cases. It came after the last read before
// a write, which nothing can prevent. Or it came before the command first read that thing, and is backed up.
func checkRival(t *testing.T, s script, usual []fluigtest.Request, action, kind, key string) {
	writes := func(at int) bool { return at < len(usual) && usual[at].Write }
	noticed := false
	for at := range usual {
		beforeLastRead := writes(at+2) && !writes(at+1)
		if writes(at) || writes(at+1) || !*exhaustive && !beforeLastRead {
			continue
		}
		w, args := s(t)
		config := w.Config
		config.StateDir = t.TempDir() // on another machine, so no lock is shared
		client, err := fluig.New(config)
		testkit.NoError(t, err)
		other, _ := rivalFor(t.Context(), client, action, kind, key)
		var (
			mu      sync.Mutex
			seen    int
			changed bool
			old     = newEntries(t, w, nil)
		)
		w.Proxy = func(req *http.Request, next http.RoundTripper) (*http.Response, error) {
			mu.Lock()
			defer mu.Unlock()
			resp, err := next.RoundTrip(req)
			if all := w.Server.Requests(); !all[len(all)-1].Session {
				if seen++; seen == at+1 {
					changed = other.change() == nil // it fails on something that the command has deleted
				}
			}
			return resp, err
		}
		got := w.Run(args...)
		shown, _ := other.read()
		text, _ := json.Marshal(shown)
		noticed = noticed || changed && got.Status != 0
		if !changed || showsRival(string(text)) {
			continue
		}
		backedUp := kind == fluig.KindProcessVersion && action == "import" // the rival's version is still there
		for _, entry := range newEntries(t, w, old) {
			files, _ := undo.Open(w.Config.StateDir).Files("", entry.ID)
			backedUp = backedUp || showsRival(fmt.Sprintf("%s", files))
		}
		if noticed || !backedUp || !*exhaustive && len(countWrites(usual)) == 1 {
			t.Errorf("a change made after request %d (%s) was overwritten\nexit %d\n%.800s%s", at, usual[at], got.Status, got.Stdout, got.Stderr)
		}
	}
}

func showsRival(text string) bool {
	return strings.Contains(strings.ToUpper(text), rivalMark) || strings.Contains(text, rivalDay)
}
