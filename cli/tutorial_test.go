package cli_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// A block is a list of commands, or the file that the line before it names.
var tutorialBlock = regexp.MustCompile("(?s)(?:`([^`\n]+)`:\n\n)?```(\\w+)\n(.*?)```")

func TestTutorial(t *testing.T) {
	var steps [2][]string
	for i, name := range []string{"tutorial.md", "tutorial.pt-BR.md"} {
		page, err := os.ReadFile("../docs/" + name)
		testkit.NoError(t, err)
		for _, block := range tutorialBlock.FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r", ""), -1) {
			if block[2] == "sh" {
				steps[i] = append(steps[i], strings.Split(strings.TrimSpace(block[3]), "\n")...)
			} else {
				steps[i] = append(steps[i], "cat > "+block[1]+" <<'END'\n"+block[3]+"END")
			}
		}
	}
	if len(steps[0]) < 15 || !slices.Equal(steps[0], steps[1]) {
		t.Fatalf("the two languages have different steps:\n%q\n%q", steps[0], steps[1])
	}
	production := fluigtest.Start(t)
	for i, step := range steps[0] {
		steps[0][i] = strings.ReplaceAll(step, "http://127.0.0.1:8080", production.URL)
	}
	runIn(t, t.TempDir(), append(steps[0], "fluig process versions purchase --env prod", "test -s coverage/purchase.svg"))
}
