package main

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/testkit"
)

func TestPrintActiveUsers(t *testing.T) {
	var out strings.Builder
	testkit.NoError(t, printActiveUsers(t.Context(), testkit.Start(t).Client, &out))
	if got := out.String(); !strings.HasPrefix(got, `"Ana Conceição Souza" logs in as "ana.souza"`) || strings.Contains(got, "andre.simoes") {
		t.Errorf("got\n%s", got)
	}
}
