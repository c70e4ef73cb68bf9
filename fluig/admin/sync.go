package admin

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// SyncOptions adjusts [Service.SyncDataset].
type SyncOptions struct {
	// Wait is how long to wait for the end of the synchronisation. Zero only asks for it.
	Wait time.Duration
}

// Synced is the result of [Service.SyncDataset].
type Synced struct {
	DatasetID string     `json:"datasetId"`
	Outcome   string     `json:"outcome"` // "synchronised", or "requested" if the end was not waited for
	JobID     string     `json:"jobId,omitempty"`
	LastSync  fluig.Time `json:"lastRemoteSync"`
	Details   string     `json:"syncDetails,omitempty"`
	Warnings  []string   `json:"warnings,omitempty"`
}

// SyncDataset refreshes the server's stored copy of a dataset now, through its job if it has one.
// One that ends with an error is [fluig.ErrRefused], and one that does not end in time is [fluig.ErrUnknownOutcome].
//
// Fluig API: POST /ecm/api/rest/ecm/jobscheduler/runJob, else POST /api/public/ecm/dataset/{id}/synchronize
func (s *Service) SyncDataset(ctx context.Context, id string, opts SyncOptions) (Synced, error) {
	datasets := dataset.New(s.client)
	before, err := datasets.Get(ctx, id)
	if err != nil {
		return Synced{}, err
	}
	if !before.Synchronized {
		return Synced{}, fluig.Errorf(fluig.ErrRefused, "synchronisation is off for dataset %s, so it has no stored copy to refresh", id).
			WithHint("turn it on in the control panel")
	}
	jobs, err := s.Jobs(ctx, JobListOptions{DatasetID: id})
	if err != nil {
		return Synced{}, err
	}
	result := Synced{DatasetID: id, Outcome: "requested", LastSync: before.LastSync}
	req := fluig.Request{Effect: fluig.Write, Method: http.MethodPost, Path: fluig.Path("/api/public/ecm/dataset/%v/synchronize", id)}
	for _, job := range jobs {
		if job.Type() == JobDatasetSync && result.JobID == "" {
			result.JobID, req.Path, req.JSON = job.ID(), jobAPI+"/runJob", jobReference{job.ID(), job.Type()}
		}
	}
	if err := s.client.Propose(ctx, fluig.Change{Action: "synchronise", Kind: fluig.KindDatasetCopy, ID: id, Details: map[string]any{"jobId": result.JobID}}); err != nil {
		return Synced{}, err
	}
	var answer struct{ Content any }
	sendErr := s.client.JSON(ctx, req, &answer)
	if sendErr == nil && answer.Content == false {
		return Synced{}, fluig.Errorf(fluig.ErrRefused, "the server declined to synchronise dataset %s", id)
	}
	var after dataset.Info
	ended := func(ctx context.Context) (_ bool, err error) {
		after, err = datasets.Get(ctx, id)
		// A run that fails may leave the time as it was.
		return err == nil && (after.LastSync.After(before.LastSync.Time) ||
			after.SyncError && (!before.SyncError || after.SyncDetails != before.SyncDetails || after.LastJob != before.LastJob)), err
	}
	switch {
	case sendErr != nil:
		err = fluig.Settle(ctx, "synchronising dataset "+id, sendErr, ended)
	case opts.Wait == 0:
		return result, nil
	default:
		err = awaitSync(ctx, id, opts.Wait, ended)
	}
	if err != nil {
		return Synced{}, err
	}
	return result.endedAs(after)
}

func awaitSync(ctx context.Context, id string, wait time.Duration, ended check) error {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for pause := 100 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, 5*time.Second) {
		done, err := ended(ctx)
		if done {
			return nil
		}
		if errors.Is(err, fluig.ErrAuth) || errors.Is(err, fluig.ErrLoginBlocked) {
			break
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	return fluig.Errorf(fluig.ErrUnknownOutcome, "the server accepted the synchronisation of dataset %s, but it was not seen to end", id).
		WithHint("it may still be running; watch lastRemoteSync in %s", hint.Command("dataset status").InGo("dataset.Service.Get"))
}

func (r Synced) endedAs(info dataset.Info) (Synced, error) {
	r.Outcome, r.LastSync, r.Details = "synchronised", info.LastSync, servertext.Clean(info.SyncDetails)
	if info.SyncError {
		return Synced{}, fluig.Errorf(fluig.ErrRefused, "the synchronisation of dataset %s failed: %s", r.DatasetID, r.Details)
	}
	if info.SyncWarning {
		r.Warnings = []string{"it ended with a warning: " + r.Details}
	}
	return r, nil
}
