package ged_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestFS(t *testing.T) {
	k, _ := start(t)
	twin := fmt.Sprintf("Financeiro/LOGO (%d).png", k.Server.AddFile(finance, "LOGO.png", []byte("twin")))
	k.Server.AddFile(finance, "../a/b", nil)
	files := ged.FS(t.Context(), k.Client, ged.RootID)
	testkit.NoError(t, fstest.TestFS(files, "Financeiro/Contratos/contrato-001.txt", "Financeiro/logo.png", twin, "Financeiro/.._a_b", "RH"))
	if content, err := fs.ReadFile(files, twin); string(content) != "twin" {
		t.Errorf("got %q, %v", content, err)
	}
	if info, err := fs.Stat(files, "Financeiro/logo.png"); err != nil || info.Sys().(ged.Document).ID != logo {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestFSErrors(t *testing.T) {
	k, _ := start(t)
	files := ged.FS(t.Context(), k.Client, finance)
	k.Server.LoseFile(logo)
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "/folders/28/"})
	for name, want := range map[string]error{
		"nada": fs.ErrNotExist, "logo.png/x": fs.ErrNotExist, "../RH": fs.ErrInvalid,
		"logo.png": fluig.ErrServer, "Contratos/contrato-001.txt": fluig.ErrServer,
	} {
		if _, err := fs.ReadFile(files, name); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
}
