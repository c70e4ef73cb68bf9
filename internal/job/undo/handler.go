package undo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
)

// server is the services of one client.
type server struct {
	client    *fluig.Client
	datasets  *dataset.Service
	forms     *form.Service
	documents *ged.Service
	processes *bpm.Service
	admin     *admin.Service
	recording bool         // it reads for a write, which has just made its own checks
	undoing   *restoration // nil unless it writes
}

func newServer(client *fluig.Client) *server {
	return &server{client: client, datasets: dataset.New(client), forms: form.New(client).Unchecked(), documents: ged.New(client),
		processes: bpm.New(client), admin: admin.New(client)}
}

// kind says how to read and restore one sort of thing, whose state is an S. A nil state does not exist.
type kind[S any] struct {
	// get may fail with [fluig.ErrNotFound].
	get func(context.Context, *server, *item) (*S, error)
	put func(ctx context.Context, s *server, it *item, want, now *S) (shortfall, error)

	// The rest is optional.

	// essential leaves out what a restore does not bring back, such as a version counter.
	essential func(S) S
	// equal is for states that can differ as text and still be the same.
	equal func(want, now S) bool
	// explains reports whether the present state can come from the item's writes and from undoing
	// them. It decides when the call, or an undo of it, was interrupted.
	explains func(it *item, before, now *S) bool
	// strict means that explains is called even when the item is as the call left it, because someone
	// else may have changed it between the write and the end of the call.
	strict bool
	// find returns the id of a New item, or "" if it was not created.
	find func(context.Context, *server, *item) (string, error)
	// split turns a state into files that people can use. Without it, it is shown as JSON.
	split func(*S) []File
	// blobs names the contents that are files too, beside those of split.
	blobs func(*S) map[string]blob
}

// shortfall is what to report if an item still differs after a restore that had no error.
type shortfall struct {
	outcome Outcome
	note    string
}

// handler is a [kind] whose states are JSON.
type handler interface {
	read(context.Context, *server, *item) (json.RawMessage, error)
	restore(ctx context.Context, s *server, it *item, now json.RawMessage) (shortfall, error)
	locate(context.Context, *server, *item) (string, error)
	digest(state json.RawMessage) string
	same(before, now json.RawMessage) bool
	explained(it *item, now json.RawMessage) bool
	isStrict() bool
	files(state json.RawMessage, load func(blob) ([]byte, error)) ([]File, error)
}

var errUnknownID = errors.New("the call may have created it, but never got its id; look for it on the server")

func decode[S any](state json.RawMessage) (*S, error) {
	if state == nil {
		return nil, nil
	}
	var s S
	return &s, json.Unmarshal(state, &s)
}

func (k kind[S]) read(ctx context.Context, s *server, it *item) (json.RawMessage, error) {
	state, err := k.get(ctx, s, it)
	if fluig.CodeOf(err) == fluig.ErrNotFound || err == nil && state == nil {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(state)
}

func (k kind[S]) restore(ctx context.Context, s *server, it *item, now json.RawMessage) (shortfall, error) {
	want, err := decode[S](it.Before)
	if err != nil {
		return shortfall{}, fmt.Errorf("what was stored is damaged: %w", err)
	}
	present, _ := decode[S](now) // read has just encoded it
	return k.put(ctx, s, it, want, present)
}

func (k kind[S]) locate(ctx context.Context, s *server, it *item) (string, error) {
	if k.find == nil {
		return "", errUnknownID
	}
	return k.find(ctx, s, it)
}

func (k kind[S]) digest(state json.RawMessage) string {
	if s, err := decode[S](state); s != nil && err == nil && k.essential != nil {
		state, _ = json.Marshal(k.essential(*s))
	}
	sum := sha256.Sum256(state)
	return hex.EncodeToString(sum[:])
}

func (k kind[S]) same(before, now json.RawMessage) bool {
	if k.equal == nil || before == nil || now == nil {
		return k.digest(before) == k.digest(now)
	}
	want, err := decode[S](before)
	present, _ := decode[S](now)
	return err == nil && k.equal(*want, *present)
}

func (k kind[S]) explained(it *item, now json.RawMessage) bool {
	before, err := decode[S](it.Before)
	present, _ := decode[S](now)
	if present == nil {
		return it.did("delete", "remove")
	}
	return err == nil && k.explains != nil && k.explains(it, before, present)
}

func (k kind[S]) isStrict() bool { return k.strict }

func (k kind[S]) files(state json.RawMessage, load func(blob) ([]byte, error)) ([]File, error) {
	s, err := decode[S](state)
	if s == nil || err != nil {
		return nil, err
	}
	if k.split == nil {
		return []File{properties(s)}, nil
	}
	var files []File
	if k.blobs != nil {
		blobs := k.blobs(s)
		for _, path := range slices.Sorted(maps.Keys(blobs)) {
			content, err := load(blobs[path])
			if err != nil {
				return nil, err
			}
			files = append(files, File{path, content})
		}
	}
	return append(files, k.split(s)...), nil
}

// shown returns the files of one of the item's states, for a comparison: see [shelf.show].
func (it *item) shown(state json.RawMessage) []File {
	files, _ := handlerOf(it).files(state, func(b blob) ([]byte, error) { return it.shelf.show(b), nil }) // the state has been decoded before
	return files
}

func properties(value any) File {
	text, _ := json.MarshalIndent(value, "", "  ") // it came from JSON
	return File{"properties.json", append(text, '\n')}
}

// wrote reports whether code is what one of the item's writes sent.
func (it *item) wrote(code string) bool {
	return slices.ContainsFunc(it.Writes, func(w write) bool {
		return w.After != "" && processxml.SameScript(strings.TrimSpace(code), strings.TrimSpace(w.After))
	})
}

// detail returns a fact of the item's first write as text, which is the same before and after storage.
func (it *item) detail(name string) string {
	if number, ok := it.Writes[0].Details[name].(float64); ok {
		return strconv.Itoa(int(number))
	}
	return fmt.Sprint(cmp.Or[any](it.Writes[0].Details[name], ""))
}

// pair splits a key such as "form/card" at its last slash.
func (it *item) pair() (string, string) {
	i := strings.LastIndex(it.Key, "/")
	return it.Key[:max(i, 0)], it.Key[i+1:]
}

// number returns 0 for text that is no number. Every service refuses that id.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// exactly turns the results of one library call into those of a put with no shortfall.
func exactly[T any](_ T, err error) (shortfall, error) { return shortfall{}, err }
