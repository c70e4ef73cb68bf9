package imports_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

const (
	module  = "github.com/go-fluig/go-fluig/"
	root    = "../../.."
	standIn = "fluig/fluigtest"
)

// layers lists folders from the top down. A package may import its own layer and those below it.
// It belongs to the longest folder that holds it.
var layers = [][]string{
	{"examples", "internal/dev"},
	{"cli"},
	{"mcp", "internal/console"},
	{"internal/catalog"},
	{"internal/op"},
	{"fluig/project", "internal/job", standIn + "/projecttest"},
	{"internal/studio"},
	{standIn},
	{"internal/files", "internal/js"},
	{"dataset", "bpm", "ged", "rm", "fluig/admin"},
	{"fluig"},
	{"internal/base"},
}

// forbidden lists what some folders must not link, even through other packages.
var forbidden = []struct {
	folders, imports []string
}{
	{
		[]string{"fluig", "fluig/admin", "dataset", "bpm", "ged", "rm"},
		[]string{"github.com/dop251/goja", "github.com/xuri/excelize"},
	},
	{
		[]string{"fluig", "fluig/admin", "dataset", "bpm", "ged", "rm", "fluig/project"},
		[]string{"github.com/urfave/cli", "github.com/modelcontextprotocol", "modernc.org/sqlite"},
	},
	// It is for tests only: its initialisation would slow the start of every command.
	{[]string{"cli"}, []string{"github.com/xuri/excelize"}},
	// A mistake on one side of the wire must show on the other.
	{[]string{standIn}, []string{"fluig", "fluig/admin", "dataset", "bpm", "ged", "rm", "github.com/sebdah/goldie"}},
}

func within(name, folder string) bool { return name == folder || strings.HasPrefix(name, folder+"/") }

// place returns the folder and the layer of a package of the module, or "" and -1.
func place(pkg string) (folder string, layer int) {
	layer = -1
	for i, folders := range layers {
		for _, candidate := range folders {
			if within(pkg, candidate) && len(candidate) > len(folder) {
				folder, layer = candidate, i
			}
		}
	}
	return folder, layer
}

// graph holds the imports of each package, on every operating system and without its tests.
type graph map[string][]string

func readGraph(t *testing.T) graph {
	g, tree := graph{}, os.DirFS(root)
	testkit.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata"):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		imports := g[path.Dir(name)]
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			imports = append(imports, strings.TrimPrefix(imported, module))
		}
		slices.Sort(imports)
		g[path.Dir(name)] = slices.Compact(imports)
		return nil
	}))
	return g
}

func (g graph) linkedBy(pkg string) []string {
	linked := []string{pkg}
	for i := 0; i < len(linked); i++ {
		for _, imported := range g[linked[i]] {
			if !slices.Contains(linked, imported) {
				linked = append(linked, imported)
			}
		}
	}
	return linked[1:]
}

func (g graph) faults() (found []string) {
	for pkg, imports := range g {
		folder, layer := place(pkg)
		if layer < 0 {
			found = append(found, pkg+" is in no layer")
		}
		for _, imported := range imports {
			if _, other := place(imported); other >= 0 && other < layer {
				found = append(found, fmt.Sprintf("%s imports %s, which is above it", pkg, imported))
			}
		}
		for _, rule := range forbidden {
			if !slices.Contains(rule.folders, folder) {
				continue
			}
			for _, linked := range g.linkedBy(pkg) {
				ours, _ := place(linked)
				if slices.ContainsFunc(rule.imports, func(banned string) bool { return banned == ours || ours == "" && within(linked, banned) }) {
					found = append(found, fmt.Sprintf("%s links %s", pkg, linked))
				}
			}
		}
	}
	slices.Sort(found)
	return found
}

func TestImportsPointOneWay(t *testing.T) {
	g := readGraph(t)
	if !slices.Contains(g["cli"], "internal/catalog") {
		t.Fatalf("the sources were not read: cli imports %q", g["cli"])
	}
	for _, fault := range g.faults() {
		t.Error(fault)
	}
}

func TestFaults(t *testing.T) {
	got := graph{
		"tools":              {"fmt"},
		"internal/job/batch": {"internal/op", "internal/studio"},
		"fluig/project":      {"internal/studio"},
		"internal/studio":    {"modernc.org/sqlite"},
		standIn:              {"fluig/soap", standIn + "/internal/web"},
	}.faults()
	want := []string{
		"fluig/fluigtest links fluig/soap", "fluig/project links modernc.org/sqlite",
		"internal/job/batch imports internal/op, which is above it", "tools is in no layer",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestInternalShowsItsStructure(t *testing.T) {
	children, err := os.ReadDir(root + "/internal")
	testkit.NoError(t, err)
	if len(children) > 10 {
		t.Errorf("internal has %d children; put the new package in a group", len(children))
	}
}
