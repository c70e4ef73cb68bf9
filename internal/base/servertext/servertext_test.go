package servertext_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestStorage(t *testing.T) {
	equal(t, "accents", servertext.StorageWarning("ação – “ok” €"), "")
	equal(t, "warning", servertext.StorageWarning("a\n→ 😀"),
		`the server may store 2 character(s) as "?", starting with U+2192 '→' on line 2; inside strings, write them as \uXXXX`)
	for stored, want := range map[string]bool{"ç→😀": true, "ç??": true, "ç???": true, "???": false, "ç?": false} {
		equal(t, stored, servertext.StoredAs("ç→😀", stored), want)
	}
}

func TestMessages(t *testing.T) {
	equal(t, "clean", servertext.Clean("<b>Valor</b> &gt;\n 0\n\tat com.totvs.X.y(X.java:1)"), "Valor > 0")
	equal(t, "shorten", servertext.Shorten("ação  longa", 6), "ação …")
}
