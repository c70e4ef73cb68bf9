package studio_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func (w *world) rename(from, to string) {
	testkit.NoError(w.t, os.MkdirAll(filepath.Dir(filepath.Join(w.Dir, to)), 0o755))
	testkit.NoError(w.t, os.Rename(filepath.Join(w.Dir, from), filepath.Join(w.Dir, to)))
}

// wantNothingToPull wants a pull to leave every file but fluig.toml alone.
func (w *world) wantNothingToPull(args ...string) {
	w.t.Helper()
	got := strings.TrimSuffix(w.pull(args...), "updated "+filepath.ToSlash(filepath.Join(append(args, manifest)...)))
	equal(w.t, got, "")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	texts := []string{leaveTypes, "mechanisms/mec_hr.js", "events/afterActivateUser.js", page, validation, stateScript, definition, diagram, picture}
	changes := map[string]func(*world){
		"a byte order mark": func(w *world) {
			for _, name := range []string{leaveTypes, validation, stateScript, definition, diagram, picture, manifest} {
				w.WriteFile(name, "\ufeff"+w.ReadFile(name))
			}
		},
		"dataset folders": func(w *world) { w.rename(leaveTypes, "datasets/Férias e licenças [RH]/ds_leave_types.js") },
		"form subfolders": func(w *world) { w.rename(formDir+"/vacation.css", formDir+"/css/vacation.css") },
		"dots and accents in a process's name": func(w *world) {
			for _, name := range []string{diagram, definition, picture, stateScript} {
				w.rename(name, strings.Replace(name, "Vacation request", "Solicitação v1.2", 1))
			}
		},
		"scripts named by the id": func(w *world) { w.rename(stateScript, "workflow/scripts/vacation.beforeStateEntry.js") },
		"accents stored apart": func(w *world) {
			w.rename(formDir, "forms/Fe\u0301rias")
			w.edit(manifest, "[forms.'Vacation request']", "[forms.'Férias']")
		},
	}
	for name, end := range map[string]string{"CRLF": "\r\n", "bare CR": "\r"} {
		changes[name] = func(w *world) {
			for _, name := range texts {
				w.edit(name, "\n", end)
			}
		}
	}
	for children := 15; children < 20; children++ {
		changes[fmt.Sprint(children, " root children")] = func(w *world) {
			w.edit(definition, strings.Repeat("  <list/>\n", 20-children)+"</list>", "</list>")
		}
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := deployed(t)
			change(w)
			w.wantSettled() // against what the clean files made
			w.wantNothingToPull()

			w = sample(t)
			change(w)
			holds(t, w.Want(0, "check").Stdout, "0 errors, 0 warnings")
			w.wantSteps(wholeSample)
			w.wantSettled()
			w.wantNothingToPull()
		})
	}
}

func TestAProjectBelowTheWorkingDirectory(t *testing.T) {
	t.Parallel()
	const root = "Clientes/Metalúrgica [2026]/RH e férias"
	w := start(t)
	testkit.NoError(t, os.CopyFS(filepath.Join(w.Dir, root), os.DirFS("../../examples/project")))
	w.wantRefusal(4, nil, "pass the folder of one: "+root)
	w.wantRefusal(4, []string{root + "/datasets/typo.js"}, "does not exist")
	w.wantSteps("create form ds_vacation", root+"/"+validation)
	w.deploy(filepath.Join(w.Dir, root))
	w.wantSettled(root)
	w.wantNothingToPull(root)
	w.WriteFile("loose.js", emptyDataset)
	w.wantRefusal(2, []string{"loose.js"}, "is not under a project's datasets")
}

func TestWindows1252(t *testing.T) {
	t.Parallel()
	w := sample(t)
	w.edit(page, "Days", "Dias de f\xe9rias \x96 a\xe7\xe3o")
	w.edit(leaveTypes, "Férias", "F\xe9rias")
	w.edit(leaveTypes, "ç", "\xe7")
	w.wantRefusal(7, nil, leaveTypes+":6", "--encoding")
	w.deploy("--encoding", "windows-1252")
	stored, _ := w.form("ds_vacation").File("vacation.html")
	equal(t, string(stored), w.ReadFile(page))
	w.wantSettled("--encoding", "windows-1252")
	holds(t, w.Want(0, "grep", "ação", "--env", "prod").Stderr, "without --encoding")
	holds(t, w.Want(0, "grep", "ação", "--env", "prod", "--encoding", "windows-1252").Stdout, "Dias de férias – ação")

	w.prod.Server.AddDataset("ds_leave_types", "// licença\n"+emptyDataset)
	w.pull("--encoding", "windows-1252")
	equal(t, w.ReadFile(leaveTypes), "// licen\xe7a\n"+emptyDataset)
	w.pull("copy")
	equal(t, w.ReadFile("copy/"+page), w.ReadFile(page))
	w.edit(page, "Dias", "N\xba")
	holds(t, w.Want(0, "diff", "forms", "--env", "prod").Stdout, `N\xBA de f\xE9rias`)
}

func TestAProjectThatOnlyStudioHasTouched(t *testing.T) {
	t.Parallel()
	const dir = "forms/77 - Solicitação antiga"
	w := sample(t)
	w.remove(manifest)
	w.rename(page, formDir+"/férias.html")
	w.rename(formDir, dir)
	w.WriteFile(dir+"/.metadata", string(must(os.ReadFile("layout/testdata/two-servers.metadata"))))
	w.WriteFile(dir+"/servers.json", "a password")
	w.WriteFile(dir+"/help.html", "<p>Not the main page")
	w.edit(definition, "<formId>120<", "<formId>77<")

	w.deploy("--form-folder", "/Formulários")
	f := w.form("ds_ferias")
	equal(t, fmt.Sprint(f.Title, "|", f.Descriptor, "|", f.Main, "|", len(f.Files)), "Solicitação de férias|nome|férias.html|3")
	equal(t, w.versions("vacation").InUse().FormID, f.ID)
	w.wantSettled()
	equal(t, w.exists(manifest), false)
	equal(t, w.pull(), "created fluig.toml")
	w.wantSettled()

	w.remove(manifest, dir+"/help.html") // and now the folder becomes another form
	w.rename(dir+"/férias.html", dir+"/travel.html")
	w.wantRefusal(1, nil, "which has none of its pages")
	holds(t, w.Want(1, "pull", "--env", "prod").Stderr, "has none of its pages")
}
