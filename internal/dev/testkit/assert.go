package testkit

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
)

// WantError stops the test unless err has that code and its message holds each phrase.
func WantError(t testing.TB, err error, code fluig.Code, phrases ...string) {
	t.Helper()
	if err == nil || fluig.CodeOf(err) != code {
		t.Fatalf("got error %v (%q), want %s", err, string(fluig.CodeOf(err)), code)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Fatalf("error %q lacks %q", err, phrase)
		}
	}
}

// NoError stops the test if err is not nil.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v (%q)", err, string(fluig.CodeOf(err)))
	}
}
