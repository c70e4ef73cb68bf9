package cli_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/cli"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

var (
	endless    = regexp.MustCompile(`fluig (watch|console|demo serve|mcp serve .*--http)`)
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
)

// runLines runs commands in order, on a fresh demo in a copy of the sample project.
func runLines(t *testing.T, lines []string) {
	dir := t.TempDir()
	testkit.NoError(t, os.CopyFS(dir, os.DirFS("../examples/project")))
	runIn(t, dir, lines)
}

func runIn(t *testing.T, dir string, lines []string) {
	if _, err := exec.LookPath("sh"); err != nil || testing.Short() {
		t.Skip("it needs sh, and is not short")
	}
	t.Parallel()
	home := t.TempDir()
	for _, line := range lines {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
		cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GORACE=atexit_sleep_ms=0", "GOCOVERDIR=" + os.Getenv("GOCOVERDIR")}
		if endless.MatchString(line) {
			wantStart(t, cmd)
		} else if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%.3000s", line, err, output)
		}
	}
}

// wantStart interrupts a command once it says that it is at work.
func wantStart(t *testing.T, cmd *exec.Cmd) {
	cmd.Args[2] = "exec env " + cmd.Args[2] + " 2>&1"
	output, err := cmd.StdoutPipe()
	testkit.NoError(t, err)
	testkit.NoError(t, cmd.Start())
	said := ""
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if said += lines.Text() + "\n"; !strings.HasPrefix(lines.Text(), "demo:") && !strings.HasPrefix(lines.Text(), "fluig:") {
			break
		}
	}
	_ = cmd.Process.Signal(os.Interrupt)
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd.Args[2], err, said)
	}
}

func TestHelpExamples(t *testing.T) {
	t.Parallel()
	eachCommand(cli.Tree(), "", func(path string, cmd *urfave.Command) {
		_, examples, _ := strings.Cut(cmd.Description, "Examples:\n")
		t.Run(path, func(t *testing.T) { runLines(t, strings.Split(examples, "\n")) })
	})
}

func manualPages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../docs/*.md")
	top, _ := filepath.Glob("../*.md")
	pages := map[string]string{}
	for _, path := range append(paths, top...) {
		text, err := os.ReadFile(path)
		testkit.NoError(t, err)
		pages[path] = string(text)
	}
	delete(pages, filepath.FromSlash("../docs/commands.md")) // its examples are the help's
	return pages
}

// TestManualCommands runs the commands that name the demo, and checks the words of the others.
func TestManualCommands(t *testing.T) {
	t.Parallel()
	tree := cli.Tree()
	for path, text := range manualPages(t) {
		var runnable []string
		for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
			for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
				words, isFluig := strings.CutPrefix(line, "fluig ")
				if isFluig && strings.Contains(line, "--env demo") {
					runnable = append(runnable, strings.TrimSpace(line))
				} else if unknown := unknownWord(tree, strings.Fields(words)); isFluig && unknown != "" {
					t.Errorf("%s: %s does not exist, in %s", path, unknown, line)
				}
			}
		}
		if len(runnable) > 0 && filepath.Base(path) != "recipes.md" && !strings.Contains(path, "tutorial") { // those have files and tests of their own
			t.Run(filepath.Base(path), func(t *testing.T) { runLines(t, runnable) })
		}
	}
}

func unknownWord(cmd *urfave.Command, words []string) string {
	for _, word := range words {
		name, isFlag := strings.CutPrefix(strings.SplitN(word, "=", 2)[0], "--")
		switch {
		case slices.Contains([]string{"--", "|", "#", "&&", "completion", "--help"}, word):
			return ""
		case isFlag && !slices.ContainsFunc(cmd.Flags, func(flag urfave.Flag) bool { return flag.Names()[0] == name }):
			return word
		case cmd.Command(word) != nil:
			cmd = cmd.Command(word)
		case len(cmd.Commands) > 0 && cmd.Description == "" || cmd.Name == "fluig":
			return word
		}
	}
	return ""
}

func TestManualLinks(t *testing.T) {
	link, code := regexp.MustCompile(`\]\(([^):#]+)[#)]`), regexp.MustCompile("(?s)```.*?```")
	for path, text := range manualPages(t) {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
