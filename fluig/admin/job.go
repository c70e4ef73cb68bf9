package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
)

const (
	jobAPI  = legacyAPI + "/jobscheduler"
	jobPage = 100
)

// JobDatasetSync is the type of the jobs that synchronise a dataset.
const JobDatasetSync = 23

// Job is a row of the scheduler's grid, as the server sent it. The route is
// undocumented, and only the keys behind [Job.ID] and [Job.Type] are confirmed.
type Job map[string]any

// ID returns jobId.
func (j Job) ID() string {
	if j["jobId"] == nil {
		return ""
	}
	return fmt.Sprint(j["jobId"])
}

// Type returns jobTypeInt, or -1 if the row lacks it.
func (j Job) Type() int {
	n, err := strconv.Atoi(fmt.Sprint(j["jobTypeInt"]))
	if err != nil {
		return -1
	}
	return n
}

// JobListOptions narrows [Service.Jobs]. The zero value matches every job.
type JobListOptions struct {
	DatasetID string // only the jobs that synchronise this dataset
}

// Jobs lists the matching scheduled jobs.
//
// Fluig API: GET /ecm/api/rest/ecm/jobscheduler/getJobs
func (s *Service) Jobs(ctx context.Context, opts JobListOptions) ([]Job, error) {
	jobs, seen := []Job{}, map[string]bool{}
	for page := 1; ; page++ {
		rows, err := s.jobRows(ctx, opts.DatasetID, page)
		if err != nil {
			return nil, err
		}
		known := len(jobs)
		for _, job := range rows {
			if !seen[job.ID()] {
				jobs, seen[job.ID()] = append(jobs, job), true
			}
		}
		// The grid's totals are unreliable, so only a short or repeated page ends the list.
		if len(rows) < jobPage || len(jobs) == known {
			return jobs, nil
		}
	}
}

func (s *Service) jobRows(ctx context.Context, datasetID string, page int) ([]Job, error) {
	query := url.Values{"_search": {"false"}, "rows": {strconv.Itoa(jobPage)}, "page": {strconv.Itoa(page)}, "sidx": {""}, "sord": {"asc"}}
	if datasetID != "" {
		query.Set("datasetId", datasetID)
	}
	req := fluig.Request{Effect: fluig.Read, Path: jobAPI + "/getJobs", Query: query}
	var grid struct{ Invdata *[]Job }
	if err := s.client.JSON(ctx, req, &grid); err != nil {
		return nil, err
	}
	if grid.Invdata == nil || slices.ContainsFunc(*grid.Invdata, func(j Job) bool { return j.ID() == "" }) {
		return nil, s.client.BadAnswer(req, errors.New("no invdata rows with a jobId"))
	}
	return *grid.Invdata, nil
}

// Job returns one job, or [fluig.ErrNotFound].
func (s *Service) Job(ctx context.Context, id string) (Job, error) {
	jobs, err := s.Jobs(ctx, JobListOptions{})
	if err != nil {
		return nil, err
	}
	if i := indexOfJob(jobs, id); i >= 0 {
		return jobs[i], nil
	}
	return nil, notFound(fluig.KindJob, id, nil)
}

func indexOfJob(jobs []Job, id string) int {
	return slices.IndexFunc(jobs, func(j Job) bool { return j.ID() == id })
}

// NewJob describes a job to schedule.
type NewJob struct {
	Description string `json:"description"`
	Expression  string `json:"expression"` // see [CheckCron]
	Type        int    `json:"jobType,string"`
	DatasetID   string `json:"datasetId,omitempty"` // required by [JobDatasetSync]
}

// CreateJob schedules a job and returns it. A synchronisation job is refused while
// the dataset's synchronisation is off, as it would run and do nothing.
//
// Fluig API: POST /ecm/api/rest/ecm/jobscheduler/addJob/
func (s *Service) CreateJob(ctx context.Context, job NewJob) (Job, error) {
	if err := cmp.Or(required("the job's description", job.Description), CheckCron(job.Expression)); err != nil {
		return nil, err
	}
	if job.Type == JobDatasetSync {
		if err := s.checkSynchronised(ctx, job.DatasetID); err != nil {
			return nil, err
		}
	}
	before, err := s.Jobs(ctx, JobListOptions{DatasetID: job.DatasetID})
	if err != nil {
		return nil, err
	}
	change := fluig.Change{
		Action: "create", Kind: fluig.KindJob, ID: job.Description,
		Details: map[string]any{"expression": job.Expression, "jobType": job.Type, "datasetId": job.DatasetID},
	}
	if job.DatasetID != "" && len(before) > 0 {
		change.Warnings = []string{fmt.Sprintf("dataset %s already has %d job(s)", job.DatasetID, len(before))}
	}
	var added Job
	err = s.write(ctx, change, fluig.Request{Method: http.MethodPost, Path: jobAPI + "/addJob/", JSON: job}, replacesNothing, func(ctx context.Context) (bool, error) {
		after, err := s.Jobs(ctx, JobListOptions{DatasetID: job.DatasetID})
		for _, row := range after {
			// Someone else may be adding a job too, so the description is compared too, when the grid has one.
			description, described := row["description"].(string)
			if indexOfJob(before, row.ID()) < 0 && row.Type() == job.Type && (added == nil || described && description == job.Description) {
				added = row
			}
		}
		return added != nil, err
	})
	s.client.Created(change, added.ID(), err)
	return added, err
}

func (s *Service) checkSynchronised(ctx context.Context, id string) error {
	if err := required("the dataset of a synchronisation job", id); err != nil {
		return err
	}
	type summary struct {
		DatasetID     string
		ServerOffline bool
	}
	for dataset, err := range fluig.Pages[summary](ctx, s.client, "/dataset/api/v2/datasets", url.Values{"datasetId": {id}}) {
		switch {
		case err != nil:
			return err
		case dataset.DatasetID != id:
		case dataset.ServerOffline:
			return nil
		default:
			return fluig.Errorf(fluig.ErrRefused, "synchronisation is off for dataset %s, so the job would do nothing", id).
				WithHint(`turn it on in the control panel, or with PATCH /dataset/api/v2/datasets/synchronize/%s and {"serverOffline":true}`, url.PathEscape(id))
		}
	}
	return notFound("dataset", id, nil)
}

// jobReference names a job in a delete or a run, which crash without its type.
type jobReference struct {
	ID   string `json:"jobId"`
	Type int    `json:"jobType"`
}

func (s *Service) referToJob(ctx context.Context, id string) (Job, jobReference, error) {
	job, err := s.Job(ctx, id)
	if err == nil && job.Type() < 0 {
		err = fluig.Errorf(fluig.ErrBadAnswer, "the scheduler lists job %s without its jobTypeInt", id)
	}
	return job, jobReference{id, job.Type()}, err
}

// DeleteJob removes a job from the scheduler and returns it.
//
// Fluig API: DELETE /ecm/api/rest/ecm/jobscheduler/deleteJob/
func (s *Service) DeleteJob(ctx context.Context, id string) (Job, error) {
	job, reference, err := s.referToJob(ctx, id)
	if err != nil {
		return nil, err
	}
	row, _ := json.MarshalIndent(job, "", "  ") // it came from JSON
	req := fluig.Request{
		Method: http.MethodDelete, Path: jobAPI + "/deleteJob/", ContentType: "application/json;charset=UTF-8",
		JSON: map[string][]jobReference{"toDelete": {reference}},
	}
	return job, s.write(ctx, fluig.Change{Action: "delete", Kind: fluig.KindJob, ID: id, Before: string(row)}, req, replacesNothing, func(ctx context.Context) (bool, error) {
		jobs, err := s.Jobs(ctx, JobListOptions{})
		if indexOfJob(jobs, id) >= 0 {
			return false, errors.New("the job is still listed, and that list can be stale after a delete")
		}
		return true, err
	})
}

// RunJob asks the scheduler to run a job now, and returns the job as it was
// listed before. The server does not say whether the run has ended.
//
// Fluig API: POST /ecm/api/rest/ecm/jobscheduler/runJob
func (s *Service) RunJob(ctx context.Context, id string) (Job, error) {
	job, reference, err := s.referToJob(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := s.client.Propose(ctx, fluig.Change{Action: "run", Kind: fluig.KindJob, ID: id, Details: job}); err != nil {
		return nil, err
	}
	return job, s.client.JSON(ctx, fluig.Request{Effect: fluig.Write, Method: http.MethodPost, Path: jobAPI + "/runJob", JSON: reference}, nil)
}
