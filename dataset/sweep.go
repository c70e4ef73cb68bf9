package dataset

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

const (
	scratchDescription = "go-fluig scratch dataset"
	retiredDescription = "go-fluig scratch dataset, emptied"
	retiredScript      = "function createDataset() { return DatasetBuilder.newDataset(); }\n"

	// cleanUpGrace is how long cleaning up may take, even if the caller has given up.
	cleanUpGrace = 20 * time.Second
)

// Scratch reports a dataset that [Service.RunScript] made. No person's work is in it.
func (i Info) Scratch() bool {
	return i.Description == scratchDescription || i.Description == retiredDescription
}

// scratchID holds its own age, as the list of datasets has no dates.
func scratchID(prefix string) string {
	return prefix + strconv.FormatInt(time.Now().Unix(), 36) + "_" + strings.ToLower(rand.Text()[:10])
}

func scratchTime(prefix, id string) (time.Time, bool) {
	rest, prefixed := strings.CutPrefix(id, prefix)
	stamp, random, _ := strings.Cut(rest, "_")
	seconds, err := strconv.ParseInt(stamp, 36, 64)
	return time.Unix(seconds, 0), prefixed && err == nil && len(random) == 10
}

// retire leaves a dataset absent, or else emptied and disabled: a delete may
// only deactivate, and OAuth keys cannot send one at all.
func (s *Service) retire(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpGrace)
	defer cancel()
	// The list shows what the delete did. Its answer does not.
	_ = soapService.Do(ctx, s.client, soap.Call{Effect: fluig.Write, Operation: "deleteDataset", Parts: soapParts(soap.Value("name", id))}, nil)
	info, err := s.find(ctx, id, false)
	if err != nil || info.ID != id {
		return err
	}
	company, err := s.client.Company(ctx)
	if err != nil {
		return err
	}
	emptyErr := s.write(ctx, editRequest(createRequest(company, Info{ID: id, Description: retiredDescription, Source: retiredScript}).JSON))
	_, err = s.SetActive(ctx, id, false) // after the save, which might enable it
	return cmp.Or(emptyErr, err)
}

// SweepOptions adjusts [Service.Sweep].
type SweepOptions struct {
	// OlderThan keeps newer scratch datasets, which a call may still be using. Zero keeps none.
	OlderThan time.Duration
	// Legacy also clears the six datasets that fluig-mcp leaves, whose last statement anyone can run again.
	Legacy bool
}

// Swept is the result of a sweep.
type Swept struct {
	Cleared []string `json:"cleared"` // now absent, or emptied and disabled
	Recent  []string `json:"recent"`  // kept because they are too new
	Inert   int      `json:"inert"`   // already emptied and disabled; the server keeps them listed
}

func legacyScratch(id string) bool {
	name, ok := strings.CutPrefix(id, "ds_claude_")
	return ok && slices.Contains([]string{"dbquery", "rmdbquery", "rmexec", "dbexec", "rm_schema", "rm_save"}, name)
}

// Sweep clears the scratch datasets that interrupted calls left behind. One
// must have both the name and the description that [Service.RunScript] gives.
func (s *Service) Sweep(ctx context.Context, opts SweepOptions) (Swept, error) {
	swept := Swept{Cleared: []string{}, Recent: []string{}}
	var leftovers []string
	for info, err := range s.List(ctx, ListOptions{Types: []Type{Custom}}) {
		if err != nil {
			return Swept{}, err
		}
		made, named := scratchTime(s.client.Config().ScratchPrefix, info.ID)
		ours := named && (info.Scratch() || info.stateUnknown)
		switch {
		case !ours && (!opts.Legacy || !legacyScratch(info.ID)):
		case info.Description == retiredDescription && !info.Active:
			swept.Inert++
		case ours && opts.OlderThan > 0 && time.Since(made) < opts.OlderThan:
			swept.Recent = append(swept.Recent, info.ID)
		default:
			leftovers = append(leftovers, info.ID)
		}
	}
	if len(leftovers) == 0 {
		return swept, nil
	}
	if err := s.client.Propose(ctx, fluig.Change{Action: "delete", Kind: fluig.KindScratchDatasets, ID: strings.Join(leftovers, ", ")}); err != nil {
		return Swept{}, err
	}
	var failures []error
	for _, id := range leftovers {
		err := ctx.Err()
		if err == nil {
			err = s.withoutChangeHook().retire(ctx, id)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", id, err))
		} else {
			swept.Cleared = append(swept.Cleared, id)
		}
	}
	if failures != nil {
		return swept, fluig.Errorf(fluig.ErrPartial, "cleared %d of %d scratch datasets: %w", len(swept.Cleared), len(leftovers), errors.Join(failures...))
	}
	return swept, nil
}
