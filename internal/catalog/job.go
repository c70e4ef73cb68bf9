package catalog

import (
	"cmp"
	"context"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/op"
)

type jobListInput struct {
	DatasetID string `json:"datasetId,omitempty" flag:"dataset" help:"Only this dataset's synchronisation jobs"`
	Rows      int    `json:"rows,omitempty" flag:"-" default:"30" min:"1" help:"Jobs to return"`
}

type jobList struct {
	Total   int         `json:"total"`
	HasNext bool        `json:"hasNext"`
	Jobs    []admin.Job `json:"items"`
}

var _ = define(op.Spec{
	Tool: "fluig_jobs_list", Command: "job list", Toolset: "admin",
	Summary: "List the scheduler's jobs",
	Notes:   "Rows are as the control panel gets them, without the cron expression. The list can be stale just after a delete.",
	Example: "fluig job list --env demo\nfluig job list --dataset ds_fornecedores --env demo",
	List:    "items", Columns: []string{"description", "jobId", "jobType", "jobTypeInt", "lastExecution", "nextExecution"},
	Spare: []string{"jobTypeInt", "jobType"},
}, func(ctx context.Context, c *op.Call, in jobListInput) (jobList, error) {
	jobs, err := admin.New(c.Client).Jobs(ctx, admin.JobListOptions{DatasetID: in.DatasetID})
	if c.Shell || len(jobs) <= in.Rows {
		return jobList{len(jobs), false, jobs}, err
	}
	return jobList{len(jobs), true, jobs[:in.Rows]}, err
})

type jobAddInput struct {
	Description string `json:"description" arg:"description" help:"Label of the job"`
	Expression  string `json:"expression" flag:"cron" help:"Quartz cron, seconds first: 0 30 2 * * ? is every day at 02:30"`
	Type        int    `json:"jobType" flag:"type" shell:"optional" min:"1" help:"23, the only one known, synchronises a dataset"`
	DatasetID   string `json:"datasetId,omitempty" flag:"dataset" help:"Dataset to synchronise"`
}

func (in jobAddInput) job() admin.NewJob {
	return admin.NewJob{Description: in.Description, Expression: in.Expression, Type: cmp.Or(in.Type, admin.JobDatasetSync), DatasetID: in.DatasetID}
}

func (in jobAddInput) Validate() error {
	if in.job().Type == admin.JobDatasetSync && in.DatasetID == "" {
		return fluig.Errorf(fluig.ErrInvalid, "a synchronisation job needs its dataset").WithHint("give %s", hint.Arg("dataset"))
	}
	return admin.CheckCron(in.Expression)
}

type jobReceipt struct {
	Outcome string    `json:"outcome"`
	ID      string    `json:"jobId"`
	Job     admin.Job `json:"job"`
}

var _ = define(op.Spec{
	Tool: "fluig_job_add", Command: "job create", Toolset: "admin", Writes: op.ConfirmInProduction, Additive: true,
	Summary: "Schedule a job, such as a dataset's synchronisation",
	Notes:   "Five-field Unix cron is refused, and so is a dataset whose synchronisation is off, as the job would do nothing.",
	Example: `fluig job create "Fornecedores ao meio-dia" --cron "0 0 12 * * ?" --dataset ds_fornecedores --env demo`,
}, func(ctx context.Context, c *op.Call, in jobAddInput) (jobReceipt, error) {
	job, err := admin.New(c.Client).CreateJob(ctx, in.job())
	return jobReceipt{"created", job.ID(), job}, err
})

type jobRef struct {
	ID   string `json:"jobId" arg:"job" help:"Id, from the list"`
	Type int    `json:"jobType" flag:"-" shell:"optional" help:"Its jobTypeInt; the server's own value is what is sent"`
}

var _ = define(op.Spec{
	Tool: "fluig_job_delete", Command: "job delete", Toolset: "admin", Writes: op.ConfirmInProduction,
	Summary: "Remove a job from the scheduler",
	Notes:   "It cannot be undone, because the scheduler does not tell the job's cron expression.",
	Example: "fluig job delete job-1 --env demo --dry-run",
}, func(ctx context.Context, c *op.Call, in jobRef) (jobReceipt, error) {
	job, err := admin.New(c.Client).DeleteJob(ctx, in.ID)
	return jobReceipt{"deleted", in.ID, job}, err
})

var _ = define(op.Spec{
	Tool: "fluig_job_run", Command: "job run", Toolset: "admin", Writes: op.ConfirmInProduction,
	Summary: "Ask the scheduler to run a job now",
	Notes:   "The server does not say when the run ends. To wait for a synchronisation, sync the dataset instead.",
	Example: "fluig job run job-1 --env demo",
}, func(ctx context.Context, c *op.Call, in jobRef) (jobReceipt, error) {
	job, err := admin.New(c.Client).RunJob(ctx, in.ID)
	return jobReceipt{"requested", in.ID, job}, err
})
