package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// TestRecipes runs each block whole, on a fresh demo. A comment "# prints: TEXT" is checked too.
func TestRecipes(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/recipes.md")
	testkit.NoError(t, err)
	for _, section := range strings.Split(string(page), "\n### ")[1:] {
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			var scripts []string
			for _, block := range shellBlock.FindAllStringSubmatch(section, -1) {
				script := "set -e\n(\n" + block[1] + ") > .printed\ncat .printed\n"
				for line := range strings.Lines(block[1]) {
					if text, ok := strings.CutPrefix(strings.TrimSpace(line), "# prints: "); ok {
						script += "grep -qF -- '" + text + "' .printed\n"
					}
				}
				scripts = append(scripts, script)
			}
			if len(scripts) == 0 {
				t.Fatal("the recipe has no commands")
			}
			runLines(t, scripts)
		})
	}
}
