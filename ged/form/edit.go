package form

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// Edit says what [Service.Save] changes. Whatever it does not name is kept.
type Edit struct {
	Title      string
	Dataset    string
	Descriptor *string // "" selects the server's default
	Main       string  // needed when the current main file goes or cannot be learnt, and there are several pages

	Files       []File // added, or put in place of those with the same name
	RemoveFiles []string
	OnlyFiles   bool // remove every file that is not in Files

	Events       []Event
	RemoveEvents []string
	OnlyEvents   bool // remove every event that is not in Events
}

func (f File) key() string  { return f.Name }
func (e Event) key() string { return e.ID }

type keyed interface{ key() string }

func keysOf[T keyed](items []T) []string {
	keys := make([]string, len(items))
	for i, item := range items {
		keys[i] = item.key()
	}
	return keys
}

func byKey[T keyed](items []T) map[string]T {
	index := map[string]T{}
	for _, item := range items {
		index[item.key()] = item
	}
	return index
}

func (e Edit) apply(form Form) (_ Form, err error) {
	form.Title, form.Dataset = cmp.Or(e.Title, form.Title), cmp.Or(e.Dataset, form.Dataset)
	form.Descriptor = *cmp.Or(e.Descriptor, &form.Descriptor)
	if form.Files, err = merge("file", form.Files, e.Files, e.RemoveFiles, e.OnlyFiles); err != nil {
		return form, err
	}
	if form.Events, err = merge("event", form.Events, e.Events, e.RemoveEvents, e.OnlyEvents); err != nil {
		return form, err
	}
	if _, kept := form.File(form.Main); !kept || e.Main != "" {
		form.Main = e.Main
	}
	return form.checked()
}

func merge[T keyed](what string, current, given []T, remove []string, only bool) ([]T, error) {
	if err := checkNames(what, keysOf(given)); err != nil {
		return nil, err
	}
	merged := byKey(current)
	for _, name := range remove {
		if !slices.Contains(keysOf(current), name) || slices.Contains(keysOf(given), name) {
			return nil, fluig.Errorf(fluig.ErrInvalid, "cannot remove %s %q: the form does not have it, or it is also being saved", what, name).
				WithHint("it has: %s", strings.Join(keysOf(current), ", "))
		}
		delete(merged, name)
	}
	if only {
		clear(merged)
	}
	maps.Copy(merged, byKey(given))
	return slices.SortedFunc(maps.Values(merged), func(a, b T) int { return cmp.Compare(a.key(), b.key()) }), nil
}

func checkNames(what string, names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		if strings.Trim(name, ". ") == "" || strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl) || !utf8.ValidString(name) {
			return fluig.Errorf(fluig.ErrInvalid, "%q cannot name a form's %s", name, what).WithHint("give a plain UTF-8 name, with no folder")
		}
		if seen[name] {
			return fluig.Errorf(fluig.ErrInvalid, "%s %q is given twice", what, name)
		}
		seen[name] = true
	}
	return nil
}

// checked returns the form with its main file chosen, or the reason why it cannot be sent.
func (f Form) checked() (Form, error) {
	if strings.TrimSpace(f.Title) == "" {
		return f, fluig.Errorf(fluig.ErrInvalid, "a form needs a title")
	}
	for _, event := range f.Events {
		if !utf8.ValidString(event.Code) {
			return f, fluig.Errorf(fluig.ErrInvalid, "the script of event %s is not valid UTF-8", event.ID).WithHint("save it as UTF-8")
		}
	}
	pages := pagesAmong(keysOf(f.Files))
	switch {
	case f.Main != "":
	case len(pages) == 0:
		return f, fluig.Errorf(fluig.ErrInvalid, "form %q would have no HTML file", f.Title)
	case len(pages) > 1:
		return f, fluig.Errorf(fluig.ErrInvalid, "form %q has several HTML files: %s", f.Title, strings.Join(pages, ", ")).WithHint("name the main one")
	default:
		f.Main = pages[0]
	}
	page, found := f.File(f.Main)
	if !found {
		return f, fluig.Errorf(fluig.ErrInvalid, "the main file %q is not among the files of form %q", f.Main, f.Title)
	}
	if _, hasForm := parseLayout(page); !hasForm {
		return f, fluig.Errorf(fluig.ErrInvalid, "the main file %q has no <form> element, which Fluig requires", f.Main)
	}
	return f, nil
}

// plainLines hides line ends, which servers and editors rewrite.
func plainLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// changes lists how next differs from current. sameScript is given the next script first.
func changes(current, next Form, sameScript func(next, current string) bool) []string {
	list := []string{}
	for _, setting := range [][3]string{
		{"title", current.Title, next.Title}, {"dataset", current.Dataset, next.Dataset},
		{"descriptor", current.Descriptor, next.Descriptor}, {"main file", current.Main, next.Main},
	} {
		if strings.TrimSpace(setting[1]) != strings.TrimSpace(setting[2]) {
			list = append(list, fmt.Sprintf("%s changed from %q to %q", setting[0], setting[1], setting[2]))
		}
	}
	list = append(list, setChanges("file", current.Files, next.Files, func(a, b File) bool { return bytes.Equal(a.Content, b.Content) })...)
	return append(list, setChanges("event", current.Events, next.Events, func(a, b Event) bool {
		return sameScript(strings.TrimSpace(plainLines(b.Code)), strings.TrimSpace(plainLines(a.Code)))
	})...)
}

func setChanges[T keyed](what string, current, next []T, same func(current, next T) bool) (list []string) {
	left := byKey(current)
	for _, item := range next {
		if old, found := left[item.key()]; !found {
			list = append(list, what+" "+item.key()+" added")
		} else if !same(old, item) {
			list = append(list, what+" "+item.key()+" changed")
		}
		delete(left, item.key())
	}
	for _, name := range slices.Sorted(maps.Keys(left)) {
		list = append(list, what+" "+name+" removed")
	}
	return list
}

// changedText shows, for a diff, the text files and scripts of f that other does not have as they are.
func changedText(f, other Form) string {
	var text strings.Builder
	for _, file := range f.Files {
		switch theirs, _ := other.File(file.Name); {
		case bytes.Equal(theirs, file.Content):
		case len(file.Content) > servertext.MaxDiffSize, len(file.Content) > servertext.SmallFile && text.Len() > servertext.MaxDiffText:
			fmt.Fprintf(&text, "==> %s\n%s\n", file.Name, servertext.LargeFile(int64(len(file.Content)), fmt.Sprintf("%x", sha256.Sum256(file.Content))))
		case utf8.Valid(file.Content):
			fmt.Fprintf(&text, "==> %s\n%s\n", file.Name, file.Content)
		}
	}
	for _, event := range f.Events {
		if !slices.Contains(other.Events, event) {
			fmt.Fprintf(&text, "==> events/%s.js\n%s\n", event.ID, event.Code)
		}
	}
	return plainLines(text.String())
}

func storageWarnings(events []Event) (warnings []string) {
	for _, event := range events {
		if warning := servertext.StorageWarning(event.Code); warning != "" {
			warnings = append(warnings, "event "+event.ID+": "+warning)
		}
	}
	return warnings
}
