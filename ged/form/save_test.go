package form_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func save(t *testing.T, s *form.Service, edit form.Edit) form.Saved {
	t.Helper()
	saved, err := s.Save(t.Context(), purchases, edit, form.SaveOptions{})
	testkit.NoError(t, err)
	return saved
}

func TestSaveKeepsWhatItIsNotGiven(t *testing.T) {
	_, s := start(t)
	// A second page that sorts first would become the main one, if the server were left to choose.
	want, help := read(t, s, purchases), file("ajuda.html", "<form>ajuda \xe7</form>")
	save(t, s, form.Edit{Files: []form.File{help}})
	script := form.Event{ID: "displayFields", Code: "// é\r\n"}
	save(t, s, form.Edit{Events: []form.Event{script}})
	want.Version, want.Files, want.Events = 3000, slices.Insert(want.Files, 0, help), slices.Insert(want.Events, 0, script)
	if got := read(t, s, purchases); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestSaveStopsIfAnyPartCannotBeRead(t *testing.T) {
	for _, route := range []string{"getAttachmentsList", "getCustomizationEvents", "getCardIndexContent"} {
		for _, kind := range []fluigtest.FaultKind{fluigtest.ServerError, fluigtest.Malformed, fluigtest.HTMLPage} {
			t.Run(route+"/"+string(kind), func(t *testing.T) {
				k, s := start(t)
				k.Server.Inject(fluigtest.Fault{Kind: kind, Route: route})
				if _, err := s.Save(t.Context(), purchases, form.Edit{Title: "x"}, form.SaveOptions{}); err == nil || len(k.Server.Writes()) > 0 {
					t.Errorf("got %v after %v", err, k.Server.Writes())
				}
			})
		}
	}
}

func TestSaveDoesNotGuessTheMainFile(t *testing.T) {
	k, s := start(t)
	save(t, s, form.Edit{Files: []form.File{file("ajuda.html", "<form>")}})
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "GET /ecm-forms", Times: fluigtest.Always})
	testkit.WantError(t, errorOf(s.Save(t.Context(), purchases, form.Edit{Title: "x"}, form.SaveOptions{})), fluig.ErrInvalid, "several HTML")
	testkit.WantError(t, errorOf(s.Layout(t.Context(), purchases)), fluig.ErrUnsupported)
	save(t, s, form.Edit{Title: "x", Main: "compras.html"})
}

func TestAnEmptyFileIsNotWrittenOverItsOnlyCopy(t *testing.T) {
	_, s := start(t)
	save(t, s, form.Edit{Files: []form.File{file("vazio.js", "")}})
	if content, err := s.File(t.Context(), purchases, 0, "vazio.js"); err != nil || len(content) > 0 {
		t.Errorf("got %q, %v", content, err)
	}
	testkit.WantError(t, errorOf(s.Save(t.Context(), purchases, form.Edit{Title: "x"}, form.SaveOptions{KeepVersion: true})), fluig.ErrConflict, "vazio.js")
	if saved := save(t, s, form.Edit{Title: "x"}); len(saved.Warnings) != 1 {
		t.Errorf("warned %q", saved.Warnings)
	}
}

func TestSaveWarnsOfWhatTheServerCannotStore(t *testing.T) {
	_, s := start(t)
	if saved := save(t, s, form.Edit{Events: []form.Event{{ID: "afterSaveNew", Code: "// ✓"}}}); len(saved.Warnings) != 1 {
		t.Errorf("warned %q", saved.Warnings)
	}
}

func TestRefusalInsideA200IsAnError(t *testing.T) {
	k, _ := start(t)
	k.Config.UserCode = "nobody"
	testkit.WantError(t, errorOf(form.New(k.NewClient(k.Config)).Create(t.Context(), newForm())), fluig.ErrRefused, "Publicador")
}

func TestReplaceNamesWhatItDrops(t *testing.T) {
	_, s := start(t)
	saved, err := s.Replace(t.Context(), form.Form{Info: form.Info{ID: purchases}, Files: []form.File{file("a.html", "<form>")}}, form.SaveOptions{})
	want := []string{
		`descriptor changed from "fornecedor" to ""`, `main file changed from "compras.html" to "a.html"`,
		"file a.html added", "file compras.html removed", "file logo.png removed", "event validateForm removed",
	}
	if err != nil || !slices.Equal(saved.Changes, want) || saved.Dataset != "ds_compras" {
		t.Errorf("got %+v, %v", saved, err)
	}
}

func TestSavesAtOnceLoseNothing(t *testing.T) {
	_, s := start(t)
	var group sync.WaitGroup
	for i := range 4 {
		group.Go(func() {
			if _, err := s.Save(t.Context(), purchases, form.Edit{Files: []form.File{file(fmt.Sprint(i, ".js"), "//")}}, form.SaveOptions{}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := read(t, s, purchases); len(got.Files) != 6 {
		t.Errorf("the form has %d files", len(got.Files))
	}
}

func TestFilesRoundTrip(t *testing.T) {
	_, s := start(t)
	rapid.Check(t, func(r *rapid.T) {
		want := rapid.SliceOf(rapid.Byte()).Draw(r, "content")
		_, err := s.Save(t.Context(), suppliers, form.Edit{Files: []form.File{{Name: "a&ç.bin", Content: want}}}, form.SaveOptions{KeepVersion: true})
		if got, readErr := s.File(t.Context(), suppliers, 0, "a&ç.bin"); err != nil || readErr != nil || !bytes.Equal(got, want) {
			r.Fatalf("got %q, %v, %v", got, err, readErr)
		}
	})
}

func zipOf(t *testing.T, namesAndContents ...string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for pair := range slices.Chunk(namesAndContents, 2) {
		entry, err := archive.Create(pair[0])
		testkit.NoError(t, err)
		_, _ = entry.Write([]byte(pair[1]))
	}
	testkit.NoError(t, archive.Close())
	return data.Bytes()
}

func TestImportTakesZIPsAsUsersMakeThem(t *testing.T) {
	_, s := start(t)
	for i, archive := range [][]byte{
		zipOf(t, "a.html", "<form>", "b.png", "\xff", "events/validateForm.js", "//"),
		zipOf(t, "f/", "", "f/a.html", "<form>", "f/img/b.png", "\xff", "f/events/validateForm.js", "\uFEFF//", "__MACOSX/f/._a.html", "x", "f/.DS_Store", "x"),
		zipOf(t, `f\a.html`, "<form>", `f\b.png`, "\xff", `f\Events\validateForm.js`, "//", `f\Thumbs.db`, "x"),
	} {
		saved, err := s.Import(t.Context(), form.Form{Info: form.Info{Title: "Igual", ParentID: ged.RootID}}, archive)
		testkit.NoError(t, err)
		got := read(t, s, saved.ID)
		if !reflect.DeepEqual(got.Files, []form.File{file("a.html", "<form>"), file("b.png", "\xff")}) ||
			!slices.Equal(got.Events, []form.Event{{ID: "validateForm", Code: "//"}}) || (i > 0) != (len(saved.Warnings) > 0) {
			t.Errorf("archive %d gave %+v, with warnings %q", i, got, saved.Warnings)
		}
	}
}

func TestImportRefusesBadArchives(t *testing.T) {
	k, s := start(t)
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "a.html", UncompressedSize64: form.MaxArchiveSize + 1})
	testkit.NoError(t, archive.Close())
	for phrase, data := range map[string][]byte{
		"not a valid ZIP": []byte("<form>"), "no HTML": zipOf(t, "a.js", ""), "more than 100 MiB": bomb.Bytes(),
		"twice": zipOf(t, "a.html", "<form>", "x/a.js", "", "y/a.js", ""),
	} {
		testkit.WantError(t, errorOf(s.Import(t.Context(), newForm(), data)), fluig.ErrInvalid, phrase)
	}
	if sent := k.Server.Requests(); len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
}

func TestImportWorksWithoutSOAP(t *testing.T) {
	k, s := start(t)
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.BlockPage, Route: "/webdesk/", Times: fluigtest.Always})
	saved, err := s.Import(t.Context(), newForm(), zipOf(t, "a.html", "<form>"))
	if err != nil || saved.ID == 0 || len(saved.Warnings) != 1 {
		t.Errorf("got %+v, %v", saved, err)
	}
}

func TestWriteZIPRefusesANameThatWouldUnpackElsewhere(t *testing.T) {
	testkit.WantError(t, form.Form{Files: []form.File{file("../a.html", "")}}.WriteZIP(new(bytes.Buffer)), fluig.ErrInvalid)
}
