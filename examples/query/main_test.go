package main

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

// It uses only public packages, so it also runs when copied into another module.
func TestPrintActiveUsers(t *testing.T) {
	server := fluigtest.Start(t)
	client, err := fluig.New(fluig.Config{Host: server.URL, User: fluigtest.Login, Password: fluigtest.Password, StateDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := printActiveUsers(t.Context(), client, &out); err != nil {
		t.Fatal(err)
	}
	if got := out.String(); !strings.HasPrefix(got, `"Ana Conceição Souza" logs in as "ana.souza"`) || strings.Contains(got, "andre.simoes") {
		t.Errorf("got\n%s", got)
	}
}
