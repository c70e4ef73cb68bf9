package mirror_test

import (
	"io"
	"os"
	"testing"

	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/job/mirror"
)

// addTitled stores a file under a title of its own, as the portal does.
func (w *world) addTitled(title, fileName, content string) int {
	w.t.Helper()
	id := w.add(fileName, content)
	_, err := w.ged.Rename(w.t.Context(), id, title)
	testkit.NoError(w.t, err)
	return id
}

func TestExtensionComesFromTheStoredFile(t *testing.T) {
	w := newWorld(t)
	id := w.addTitled("Contrato 12.056", "scan ação 01.pdf", "one")
	w.addTitled("Tabela.XLSX", "a.xlsx", "two")
	w.pull(outcomes{"Contrato 12.056.pdf": mirror.Created, "Tabela.XLSX": mirror.Created})

	w.write(tree{"Contrato 12.056.pdf": "edited"})
	w.push(outcomes{"Contrato 12.056.pdf": mirror.Updated})
	if doc, err := w.ged.Describe(t.Context(), id); err != nil || doc.Name != "Contrato 12.056" || doc.FileName != "scan ação 01.pdf" {
		t.Errorf("after a push: %+v, %v", doc, err)
	}
	w.StateDir = t.TempDir() // another machine has no ledger
	w.push(outcomes{})

	_, err := w.ged.DownloadAs(t.Context(), id, func(name string, copyTo func(io.Writer) error) error {
		if name != "Contrato 12.056.pdf" {
			t.Errorf("a download is named %q", name)
		}
		return copyTo(io.Discard)
	}, ged.TransferOptions{})
	testkit.NoError(t, err)
}

func TestCopiesWithoutAnExtensionAreNotDuplicated(t *testing.T) {
	w := newWorld(t)
	id := w.addTitled("Contrato", "scan.pdf", "one")
	w.write(tree{"Contrato": "one"})
	w.pull(outcomes{})
	w.editOnServer(id, "second")
	w.pull(outcomes{"Contrato": mirror.Updated})
	w.push(outcomes{})
	w.wantLocal(tree{"Contrato": "second"})

	testkit.NoError(t, os.Rename(w.path("Contrato"), w.path("Contrato.pdf")))
	w.push(outcomes{})
	w.pull(outcomes{})
	w.wantLocal(tree{"Contrato.pdf": "second"})
}
