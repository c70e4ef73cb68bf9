package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/op"
)

// withoutEachBlank returns, for each blank in edit that removes something, the edit without it.
func withoutEachBlank(edit form.Edit) (edits []form.Edit) {
	if other := edit; edit.OnlyEvents {
		other.OnlyEvents = false
		edits = append(edits, other)
	}
	if other := edit; edit.Descriptor != nil && strings.TrimSpace(*edit.Descriptor) == "" {
		other.Descriptor = nil
		edits = append(edits, other)
	}
	isEmpty := func(f form.File) bool { return len(f.Content) == 0 }
	if other := edit; slices.ContainsFunc(edit.Files, isEmpty) {
		other.Files = slices.DeleteFunc(slices.Clone(edit.Files), isEmpty)
		edits = append(edits, other)
	}
	return edits
}

// refuseStrayBlanks lets a blank remove something only if that is the call's only change, or the call
// is confirmed. Models fill optional arguments with blanks, and so does an unset shell variable.
func refuseStrayBlanks(ctx context.Context, c *op.Call, id int, edit form.Edit) error {
	others := withoutEachBlank(edit)
	if len(others) == 0 || c.Confirmed || c.DryRun {
		return nil
	}
	all, err := formChanges(ctx, c, id, edit)
	if err != nil || len(all) < 2 {
		return err
	}
	var lost []string
	for _, other := range others {
		rest, err := formChanges(ctx, c, id, other)
		if err != nil {
			return err
		}
		for _, change := range all {
			if len(rest) > 0 && !slices.Contains(rest, change) && !strings.HasSuffix(change, " added") {
				lost = append(lost, change)
			}
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return fluig.Errorf(op.ErrUnconfirmed, "nothing was saved, because empty values would also do this to form %d: %s", id, strings.Join(lost, "; ")).
		WithHint("leave out what must stay as it is; if you do mean it, add %s", hint.Arg("yes"))
}

func formChanges(ctx context.Context, c *op.Call, id int, edit form.Edit) ([]string, error) {
	plan, err := op.Preview(c.Client, func(client *fluig.Client) error {
		_, err := form.New(client).Save(ctx, id, edit, form.SaveOptions{})
		return err
	})
	if plan == nil {
		return nil, err
	}
	changes, _ := plan.Details["changes"].([]string)
	return changes, nil
}
