package js_test

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/js"
)

func TestHugeScriptIsRefusedUnread(t *testing.T) {
	if _, err := js.Parse(strings.Repeat("a=1;", 1<<20+1)); err == nil || !strings.Contains(err.Error(), "over 4 MiB") {
		t.Fatal(err)
	}
}
