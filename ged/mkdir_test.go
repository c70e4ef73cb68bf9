package ged_test

import (
	"fmt"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestManyFoldersCostTheSameEachAndNeverRepeatAName(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	parent := k.Server.AddFolder(ged.RootID, "Clientes")
	add := func(prefix string, n int) {
		for i := range n {
			k.Server.AddFolder(parent, fmt.Sprint(prefix, i))
		}
	}
	add("old", 450)
	documents := ged.New(k.Client).ForManyFolders()
	mkdir := func(name string) (calls int, err error) {
		before := len(k.Server.Requests())
		_, err = documents.Mkdir(t.Context(), parent, name)
		return len(k.Server.Requests()) - before, err
	}
	_, err := mkdir("first")
	testkit.NoError(t, err)
	if calls, err := mkdir("second"); calls != 4 || err != nil {
		t.Errorf("%d calls, %v", calls, err)
	}
	add("few", 2)
	for _, name := range []string{"few0", "old7", "second"} {
		_, err = mkdir(name)
		testkit.WantError(t, err, fluig.ErrConflict)
	}
	add("many", 40)
	_, err = mkdir("many0")
	testkit.WantError(t, err, fluig.ErrConflict)
}
