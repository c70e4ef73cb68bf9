package undo

import (
	"os"
	"regexp"
	"testing"
)

func TestEveryKindHasAHandlerOrAReason(t *testing.T) {
	source, err := os.ReadFile("../../../fluig/kind.go")
	if err != nil {
		t.Fatal(err)
	}
	declared := map[string]bool{contentKind: true}
	for _, constant := range regexp.MustCompile(`(?m)^\s*(?:const )?(Kind\w+)[^=\n]*= "([^"]+)"`).FindAllStringSubmatch(string(source), -1) {
		declared[constant[2]] = true
		if r := kinds[constant[2]]; (r.handler == nil) == (r.reason == "") {
			t.Errorf("fluig.%s needs either a handler or a reason in kinds", constant[1])
		}
	}
	for name := range kinds {
		if !declared[name] {
			t.Errorf("%q has no constant in fluig/kind.go", name)
		}
	}
}
