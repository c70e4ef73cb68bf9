package form

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

// itemsOf reads one of a form's lists, which is also empty when there is no such form.
func itemsOf[T comparable](ctx context.Context, s *Service, operation string, id int) ([]T, error) {
	if err := wire.CheckID("form", id); err != nil {
		return nil, err
	}
	var answer struct {
		Items []T `xml:"result>item"`
	}
	var null T
	err := s.read(ctx, operation, &answer, soap.Value("documentId", id))
	return slices.DeleteFunc(append([]T{}, answer.Items...), func(item T) bool { return item == null }), err
}

func checkedItemsOf[T comparable](ctx context.Context, s *Service, operation string, id int) ([]T, error) {
	items, err := itemsOf[T](ctx, s, operation, id)
	if err == nil && len(items) == 0 {
		_, err = s.Get(ctx, id)
	}
	return items, err
}

// FileNames returns the names of the current version's files.
//
// Fluig API: ECMCardIndexService getAttachmentsList
func (s *Service) FileNames(ctx context.Context, id int) ([]string, error) {
	return checkedItemsOf[string](ctx, s, "getAttachmentsList", id)
}

// Events returns the current version's scripts.
//
// Fluig API: ECMCardIndexService getCustomizationEvents
func (s *Service) Events(ctx context.Context, id int) ([]Event, error) {
	return checkedItemsOf[Event](ctx, s, "getCustomizationEvents", id)
}

// Fields returns the field names that the server lists, which may leave out those of child tables. See [Service.Layout].
//
// Fluig API: ECMCardIndexService getFormFields
func (s *Service) Fields(ctx context.Context, id int) ([]string, error) {
	return checkedItemsOf[string](ctx, s, "getFormFields", id)
}

// File returns one file of a version of a form; version 0 is the current one.
//
// Fluig API: ECMCardIndexService getCardIndexContent
func (s *Service) File(ctx context.Context, id, version int, name string) ([]byte, error) {
	info, err := s.Get(ctx, id)
	if err != nil {
		return nil, err
	}
	version = cmp.Or(version, info.Version)
	content, err := s.content(ctx, id, version, name)
	if err != nil || len(content) > 0 {
		return content, err
	}
	// A wrong name or version also gives an empty answer.
	names, err := s.FileNames(ctx, id)
	if err == nil && (version != info.Version || !slices.Contains(names, name)) {
		err = fluig.Errorf(fluig.ErrNotFound, "version %d of form %d has no content under the name %q", version, id, name).
			WithHint("the current version is %d, with the files %s", info.Version, strings.Join(names, ", "))
	}
	return content, err
}

// Outline is [Service.Read] without the content of the files.
func (s *Service) Outline(ctx context.Context, id int) (Form, error) {
	form, err := s.parts(ctx, id)
	if err == nil {
		form.Main, err = s.mainFile(ctx, id, keysOf(form.Files))
	}
	return form, err
}

func (s *Service) parts(ctx context.Context, id int) (Form, error) {
	var form Form
	var names []string
	// No read cancels another: only Get can tell that the form is missing, so its error comes first.
	lists := parallel.NewGroup()
	lists.Go(func() (err error) { names, err = itemsOf[string](ctx, s, "getAttachmentsList", id); return err })
	lists.Go(func() (err error) {
		form.Events, err = itemsOf[Event](ctx, s, "getCustomizationEvents", id)
		return err
	})
	info, err := s.Get(ctx, id)
	if err = cmp.Or(err, lists.Wait()); err != nil {
		return Form{}, err
	}
	form.Info = info
	slices.Sort(names)
	slices.SortFunc(form.Events, func(a, b Event) int { return cmp.Compare(a.ID, b.ID) })
	for _, name := range slices.Compact(names) {
		form.Files = append(form.Files, File{Name: name})
	}
	return form, nil
}

// Read returns the whole current version of a form, or an error if any part cannot be read.
func (s *Service) Read(ctx context.Context, id int) (Form, error) {
	form, err := s.parts(ctx, id)
	if err == nil {
		err = s.readFiles(ctx, &form)
	}
	if err != nil {
		return Form{}, err
	}
	// The server sends an empty answer when it cannot read a file, and a form always has a page.
	if !slices.ContainsFunc(form.Files, func(f File) bool { return len(f.Content) > 0 && cmp.Or(form.Main, f.Name) == f.Name }) {
		return Form{}, fluig.Errorf(fluig.ErrBadAnswer, "the server gave %w for the page of form %d", errEmptyPage, id).
			WithHint("check that this user may read the form's files")
	}
	return form, nil
}

func (s *Service) readFiles(ctx context.Context, form *Form) error {
	names := keysOf(form.Files)
	group, ctx := parallel.WithContext(ctx)
	for i, name := range names {
		group.Go(func() (err error) {
			form.Files[i].Content, err = s.content(ctx, form.ID, form.Version, name)
			return err
		})
	}
	group.Go(func() (err error) { form.Main, err = s.mainFile(ctx, form.ID, names); return err })
	return group.Wait()
}

func pagesAmong(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		extension := strings.ToLower(path.Ext(name))
		return extension != ".html" && extension != ".htm"
	})
}

// mainFile is empty when it cannot be found. Only the REST list marks it, and that list may lack a form.
//
// Fluig API: GET /ecm-forms/api/v2/cardindex
func (s *Service) mainFile(ctx context.Context, id int, names []string) (string, error) {
	if pages := pagesAmong(names); len(pages) == 1 {
		return pages[0], nil
	}
	s.inFlight <- struct{}{}
	defer func() { <-s.inFlight }()
	body, err := s.client.Bytes(ctx, fluig.Request{Effect: fluig.Read, Path: api, Query: url.Values{"id": {strconv.Itoa(id)}}})
	if err != nil && !wire.Answered(err) {
		return "", err
	}
	for _, index := range decodeIndexes(body) {
		if main := index.main(); int(index.DocumentID) == id && slices.Contains(names, main) {
			return main, nil
		}
	}
	return "", nil
}

type restIndex struct {
	DocumentID    fluig.Int
	PhisicalFile  string
	AttachmentVOs []struct {
		FileName  string
		Principal bool
	}
}

func (i restIndex) main() string {
	for _, file := range i.AttachmentVOs {
		if file.Principal {
			return file.FileName
		}
	}
	return i.PhisicalFile
}

// decodeIndexes takes one object, an array or a page, since no real answer is on record.
func decodeIndexes(body []byte) []restIndex {
	var list []restIndex
	if json.Unmarshal(body, &list) == nil {
		return list
	}
	var one struct {
		restIndex
		Items []restIndex
	}
	if json.Unmarshal(body, &one) != nil {
		return nil
	}
	return append(one.Items, one.restIndex)
}
