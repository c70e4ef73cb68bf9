package ged_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// Documents of the stand-in.
const (
	purchaseForm = 21
	purchaseCard = 26
	finance      = 27
	contracts    = 28
	contract     = 29
	logo         = 31
	people       = 32
	article      = 33
	unknown      = 9999
)

func start(t *testing.T, opts ...fluigtest.Option) (*testkit.Kit, *ged.Service) {
	t.Parallel()
	k := testkit.Start(t, opts...)
	return k, ged.New(k.Client)
}

func read(t *testing.T, s *ged.Service, id int) string {
	t.Helper()
	var content bytes.Buffer
	_, err := s.Download(t.Context(), id, &content, ged.TransferOptions{})
	testkit.NoError(t, err)
	return content.String()
}

func upload(t *testing.T, s *ged.Service, folderID int, name, content string) (ged.Document, error) {
	return s.Upload(t.Context(), folderID, name, strings.NewReader(content), int64(len(content)), ged.TransferOptions{})
}

func errorOf[T any](_ T, err error) error { return err }

// calls are well-formed, and each has a golden file that both generations must match.
var calls = map[string]func(*testing.T, *ged.Service) (any, error){
	"get":      func(t *testing.T, s *ged.Service) (any, error) { return s.Get(t.Context(), contract) },
	"describe": func(t *testing.T, s *ged.Service) (any, error) { return s.Describe(t.Context(), purchaseForm) },
	"path":     func(t *testing.T, s *ged.Service) (any, error) { return s.Path(t.Context(), ged.RootID, contract) },
	"resolve": func(t *testing.T, s *ged.Service) (any, error) {
		return s.Resolve(t.Context(), "financeiro/CONTRATOS/")
	},
	"walk": func(t *testing.T, s *ged.Service) (any, error) { return fluig.Collect(s.Walk(t.Context(), finance)) },
	"page": func(t *testing.T, s *ged.Service) (any, error) {
		return s.Page(t.Context(), finance, ged.PageOptions{Order: "-size", Page: 2, PageSize: 2})
	},
	"download": func(t *testing.T, s *ged.Service) (any, error) {
		return s.Download(t.Context(), logo, io.Discard, ged.TransferOptions{})
	},
	"write_upload": func(t *testing.T, s *ged.Service) (any, error) {
		return upload(t, s, people, `Férias "50%" #1?.txt`, "texto")
	},
	"write_replace": func(t *testing.T, s *ged.Service) (any, error) {
		return s.Replace(t.Context(), ged.Document{ID: contract, Kind: ged.KindFile, Version: 1000}, []byte("novo"))
	},
	"write_mkdir":  func(t *testing.T, s *ged.Service) (any, error) { return s.Mkdir(t.Context(), finance, "Notas") },
	"write_rename": func(t *testing.T, s *ged.Service) (any, error) { return s.Rename(t.Context(), logo, "marca.png") },
	"write_move":   func(t *testing.T, s *ged.Service) (any, error) { return s.Move(t.Context(), contracts, people) },
	"write_delete": func(t *testing.T, s *ged.Service) (any, error) {
		return s.Delete(t.Context(), logo, ged.DeleteOptions{})
	},
}

func TestGolden(t *testing.T) {
	for _, generation := range []fluigtest.Generation{fluigtest.V18, fluigtest.V20} {
		for name, call := range calls {
			t.Run(name+"/"+string(generation), func(t *testing.T) {
				k, s := start(t, fluigtest.WithGeneration(generation))
				k.Mask(fmt.Sprintf(`\b%d\b`, k.Server.AddFolder(20, "Última")+1), "NEW")
				result, err := call(t, s)
				testkit.NoError(t, err)
				k.Golden(t, name, result)
			})
		}
	}
}

func TestWritesAreSentOnceAndSettled(t *testing.T) {
	for name, call := range calls {
		if !strings.HasPrefix(name, "write_") {
			continue
		}
		for kind, want := range map[fluigtest.FaultKind]fluig.Code{fluigtest.LostAnswer: "", fluigtest.Malformed: "", fluigtest.LostRequest: fluig.ErrUnknownOutcome} {
			t.Run(name+"/"+string(kind), func(t *testing.T) {
				k, s := start(t)
				before := k.Server.Snapshot()
				_, err := call(t, ged.New(k.Client.ReadOnly()))
				testkit.WantError(t, err, fluig.ErrReadOnly)

				k.Server.Inject(fluigtest.Fault{Kind: kind, Match: func(r fluigtest.Request) bool { return r.Write }})
				_, err = call(t, s)
				if changed := k.Server.Snapshot() != before; fluig.CodeOf(err) != want || changed != (err == nil) || len(k.Server.Writes()) != 1 {
					t.Errorf("got %v after %v; changed: %t", err, k.Server.Writes(), changed)
				}
			})
		}
	}
}

func TestAFailedReadIsNeverEmptyOrMissing(t *testing.T) {
	for name, call := range calls {
		t.Run(name, func(t *testing.T) {
			k, s := start(t)
			k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Times: fluigtest.Always})
			testkit.WantError(t, errorOf(call(t, s)), fluig.ErrServer)
		})
	}
}

func TestRefusalsSendNoWrite(t *testing.T) {
	k, s := start(t)
	ctx := t.Context()
	k.Server.AddFile(finance, "logo.png", nil)
	recursive := ged.DeleteOptions{Recursive: true}
	for _, c := range []struct {
		err    error
		code   fluig.Code
		phrase string
	}{
		{errorOf(s.Get(ctx, 0)), fluig.ErrInvalid, "not a document id"},
		{errorOf(s.Get(ctx, unknown)), fluig.ErrNotFound, "9999"},
		{errorOf(s.Page(ctx, unknown, ged.PageOptions{})), fluig.ErrNotFound, "9999"},
		{errorOf(s.Page(ctx, logo, ged.PageOptions{})), fluig.ErrInvalid, "not a folder"},
		{errorOf(s.Page(ctx, finance, ged.PageOptions{Order: "name"})), fluig.ErrInvalid, "ordered"},
		{errorOf(s.Page(ctx, finance, ged.PageOptions{Page: -1})), fluig.ErrInvalid, "start at 1"},
		{errorOf(s.Path(ctx, people, contract)), fluig.ErrNotFound, "not under"},
		{errorOf(s.Resolve(ctx, " ")), fluig.ErrInvalid, "no document"},
		{errorOf(s.Resolve(ctx, "/Financeiro/x")), fluig.ErrNotFound, "in /Financeiro"},
		{errorOf(s.Resolve(ctx, "/Financeiro/logo.png")), fluig.ErrInvalid, "2 documents"},
		{errorOf(s.Download(ctx, finance, io.Discard, ged.TransferOptions{})), fluig.ErrInvalid, "no file"},
		{errorOf(s.Download(ctx, article, io.Discard, ged.TransferOptions{})), fluig.ErrInvalid, "no file"},
		{errorOf(s.Download(ctx, purchaseCard, io.Discard, ged.TransferOptions{})), fluig.ErrBadAnswer, "sent nothing"},
		{errorOf(upload(t, s, finance, "../a", "x")), fluig.ErrInvalid, "cannot name"},
		{errorOf(upload(t, s, finance, "a\r\nb", "x")), fluig.ErrInvalid, "cannot name"},
		{errorOf(upload(t, s, logo, "a", "x")), fluig.ErrInvalid, "not a folder"},
		{errorOf(s.Upload(ctx, finance, "big", strings.NewReader(""), 1<<30, ged.TransferOptions{})), fluig.ErrInvalid, "at most"},
		{errorOf(s.Replace(ctx, ged.Document{ID: logo, Kind: ged.KindFile, Version: 500}, nil)), fluig.ErrConflict, "meanwhile"},
		{errorOf(s.Replace(ctx, ged.Document{ID: finance, Kind: ged.KindFolder}, nil)), fluig.ErrInvalid, "cannot be replaced"},
		{errorOf(s.Mkdir(ctx, finance, " ")), fluig.ErrInvalid, "cannot name"},
		{errorOf(s.Mkdir(ctx, finance, "Contratos")), fluig.ErrConflict, "id 28"},
		{errorOf(s.Rename(ctx, ged.RootID, "x")), fluig.ErrInvalid, "root"},
		{errorOf(s.Move(ctx, finance, finance)), fluig.ErrInvalid, "into itself"},
		{errorOf(s.Move(ctx, finance, contracts)), fluig.ErrInvalid, "into itself"},
		{errorOf(s.Move(ctx, contract, logo)), fluig.ErrInvalid, "not a folder"},
		{errorOf(s.Delete(ctx, finance, ged.DeleteOptions{})), fluig.ErrConflict, "not empty"},
		{errorOf(s.Delete(ctx, purchaseForm, recursive)), fluig.ErrInvalid, "nothing was deleted"},
		{errorOf(s.Delete(ctx, purchaseCard, recursive)), fluig.ErrInvalid, "nothing was deleted"},
		{errorOf(s.Delete(ctx, ged.RootID, recursive)), fluig.ErrInvalid, "root"},
	} {
		testkit.WantError(t, c.err, c.code, c.phrase)
	}
	if writes := k.Server.Writes(); len(writes) > 0 {
		t.Errorf("sent %v", writes)
	}
}

func TestRefusalInsideA200IsAnError(t *testing.T) {
	k, s := start(t)
	testkit.WantError(t, errorOf(s.Restore(t.Context(), logo)), fluig.ErrRefused, "não encontrado")
	k.Config.UserCode = "nobody"
	testkit.WantError(t, errorOf(ged.New(k.NewClient(k.Config)).Move(t.Context(), logo, people)), fluig.ErrRefused, "sem permissão")
}

func TestDeleteAndRestoreAFolder(t *testing.T) {
	k, s := start(t)
	testkit.NoError(t, errorOf(s.Delete(t.Context(), contracts, ged.DeleteOptions{Recursive: true})))
	testkit.WantError(t, errorOf(s.Get(t.Context(), contract)), fluig.ErrNotFound)
	k.Forget()
	doc, err := s.Restore(t.Context(), contracts)
	testkit.NoError(t, err)
	k.Golden(t, "restore", doc)
	testkit.NoError(t, errorOf(s.Get(t.Context(), contract)))
}

func TestListReadsEveryPage(t *testing.T) {
	k, s := start(t)
	folder := k.Server.AddFolder(finance, "Muitos")
	for range 200 {
		k.Server.AddFile(folder, "igual", nil)
	}
	if docs, err := fluig.Collect(s.List(t.Context(), folder)); err != nil || len(docs) != 200 {
		t.Errorf("got %d documents, %v", len(docs), err)
	}
}

func TestWalkReportsAFolderThatFails(t *testing.T) {
	k, s := start(t)
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/folders/27/"})
	var failed, last string
	for entry, err := range s.Walk(t.Context(), ged.RootID) {
		if last = entry.Path; err != nil {
			failed += entry.Path
		}
	}
	if failed != "Financeiro" || last != "RH/Boas-vindas" {
		t.Errorf("failed on %q, ended at %q", failed, last)
	}
}

func TestTransfersAreExactAndReportProgress(t *testing.T) {
	_, s := start(t)
	content := bytes.Repeat([]byte("\x00\xff\r\n--\x89"), 200_000)
	var moved int64
	opts := ged.TransferOptions{Progress: func(done, _ int64) { moved = done }}
	doc, err := s.Upload(t.Context(), finance, "dados.bin", bytes.NewReader(content), int64(len(content)), opts)
	if err != nil || moved != int64(len(content)) {
		t.Fatalf("sent %d bytes, %v", moved, err)
	}
	var got bytes.Buffer
	moved = 0
	if _, err = s.Download(t.Context(), doc.ID, &got, opts); err != nil || moved != int64(len(content)) || !bytes.Equal(got.Bytes(), content) {
		t.Fatalf("got %d bytes, %v", moved, err)
	}
}

func TestLostUploadIsNotMistakenForANamesake(t *testing.T) {
	k, s := start(t)
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostRequest, Route: "/publish"})
	testkit.WantError(t, errorOf(upload(t, s, finance, "logo.png", "other")), fluig.ErrUnknownOutcome)
}

func TestOnlyTheFileIsADownload(t *testing.T) {
	k, s := start(t)
	const storedLogin = `<html><title>Login</title><form action="j_security_check"></form></html>`
	if got := read(t, s, k.Server.AddFile(finance, "login.html", []byte(storedLogin))); got != storedLogin {
		t.Errorf("a stored login page came as %q", got)
	}
	if got := read(t, s, k.Server.AddFile(finance, "vazio", nil)); got != "" {
		t.Errorf("an empty file came as %q", got)
	}
	page := k.Server.AddFile(finance, "page.html", []byte("<html>mine</html>"))
	for _, id := range []int{logo, page} {
		want := read(t, s, id)
		for _, kind := range []fluigtest.FaultKind{fluigtest.ExpiredLoginPage, fluigtest.ExpiredSAML} {
			k.Server.Inject(fluigtest.Fault{Kind: kind, Route: "/stream"})
			if got := read(t, s, id); got != want {
				t.Errorf("after %s, document %d came as %q", kind, id, got)
			}
		}
	}
	for _, kind := range []fluigtest.FaultKind{fluigtest.ExpiredLoginPage, fluigtest.HTMLPage, fluigtest.BlockPage, fluigtest.CutBody} {
		k.Server.Inject(fluigtest.Fault{Kind: kind, Route: "/stream", Times: fluigtest.Always})
		if _, err := s.Download(t.Context(), logo, io.Discard, ged.TransferOptions{}); err == nil {
			t.Errorf("%s passed for the file", kind)
		}
		k.Server.ClearFaults()
	}
	k.Server.LoseFile(logo)
	testkit.WantError(t, errorOf(s.Download(t.Context(), logo, io.Discard, ged.TransferOptions{})), fluig.ErrServer, "storage volume")
}

func TestNothingForAFileWithASizeIsAnError(t *testing.T) {
	_, s := start(t)
	content, err := s.Open(t.Context(), ged.Document{ID: article, Kind: ged.KindFile, Size: 10})
	testkit.NoError(t, err)
	defer content.Close()
	testkit.WantError(t, errorOf(io.ReadAll(content)), fluig.ErrBadAnswer, "sent nothing")
}

func TestRootIsListedWholeWhenRESTRefusesIt(t *testing.T) {
	k, s := start(t)
	for i := range 100 {
		k.Server.AddFolder(ged.RootID, fmt.Sprint(i))
	}
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/folders/1/", Times: fluigtest.Always})
	if docs, err := fluig.Collect(s.List(t.Context(), ged.RootID)); err != nil || len(docs) != 103 {
		t.Errorf("got %d folders, %v", len(docs), err)
	}
}
