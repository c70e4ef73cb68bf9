package checkup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/buildinfo"
	"github.com/go-fluig/go-fluig/internal/files/har"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
)

const readLimit = time.Minute

// Sweep is the report of [Smoke]. It holds no value, id, host or message of the server.
type Sweep struct {
	Version       string         `json:"version"`
	ServerVersion string         `json:"serverVersion"`
	Credential    string         `json:"credential"`
	Counts        map[Status]int `json:"counts"`
	Reads         []Read         `json:"reads"`
}

// Read is one operation's line in a [Sweep].
type Read struct {
	Tool    string   `json:"tool"`
	Status  Status   `json:"status"`
	Note    string   `json:"note,omitempty"`
	Answers []Answer `json:"answers,omitempty"`
}

// Answer is one distinct answer that a read got.
type Answer struct {
	Request string `json:"request"` // the method and the module, as the rest of a path may hold ids
	Status  int    `json:"status"`
	Shape   string `json:"shape"`
}

// Operation is a read that the sweep may try.
type Operation struct {
	Tool     string
	Required []string // names of its required arguments
	Bulk     bool     // it is a long job, and is not tried
	// List is the member of its result that holds rows, and Columns what a row should have.
	List    string
	Columns []string
	// Run makes the read, with files as its only folder, and gives the result to deliver.
	Run func(ctx context.Context, files *sandbox.Dir, args map[string]any, deliver func(any) error) error
}

// SmokeOptions says what [Smoke] tries, and whom it tells. Every field is required.
type SmokeOptions struct {
	Operations []Operation
	Progress   func(done, total int)
	// Failed gets each error, which may hold the server's data and so stays out of the report.
	Failed func(tool string, err error)
}

// object is decoded JSON, with exact numbers.
type object = map[string]any

// objectIn returns nil for JSON of another shape.
func objectIn(data []byte) (result object) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&result)
	return result
}

type sweeper struct {
	host      string
	downloads *sandbox.Dir
	learnt    object
}

// Smoke makes each read once, with ids taken from the server's own lists.
// With [ErrFailed] the report is complete.
func Smoke(ctx context.Context, client *fluig.Client, opts SmokeOptions) (Sweep, error) {
	if err := client.Ping(ctx); err != nil {
		return Sweep{}, err
	}
	downloads, err := os.MkdirTemp("", "fluig-smoke-")
	if err != nil {
		return Sweep{}, fluig.Errorf(fluig.ErrConfig, "there is no temporary folder for downloads: %w", err)
	}
	defer func() { _ = os.RemoveAll(downloads) }()
	s := sweeper{host: client.Config().Host, learnt: object{}}
	if s.downloads, err = sandbox.New(downloads, ""); err != nil {
		return Sweep{}, err
	}
	report := Sweep{Version: buildinfo.Version(), Credential: client.Config().Credential(), Counts: map[Status]int{}}
	if report.ServerVersion, err = client.ServerVersion(ctx); err != nil {
		report.ServerVersion = "could not be read"
	}

	reads, plan := map[string]Operation{}, slices.Clone(probes)
	for _, o := range opts.Operations {
		if reads[o.Tool] = o; !slices.ContainsFunc(probes, func(p probe) bool { return p.tool == o.Tool }) {
			plan = append(plan, probe{tool: o.Tool})
		}
	}
	for i, p := range plan {
		opts.Progress(i, len(plan))
		read, err := s.try(ctx, reads[p.tool], p)
		if code := fluig.CodeOf(err); ctx.Err() != nil || code == fluig.ErrAuth || code == fluig.ErrLoginBlocked {
			return Sweep{}, cmp.Or(err, ctx.Err())
		}
		if err != nil && read.Status != Skipped {
			opts.Failed(p.tool, err)
		}
		report.Reads = append(report.Reads, read)
		report.Counts[read.Status]++
	}
	if bad := report.Counts[Failed] + report.Counts[UnexpectedShape]; bad > 0 {
		return report, fluig.Errorf(ErrFailed, "%d of %d reads did not work", bad, len(plan)).
			WithHint("the report as JSON holds no data, so it can go in a bug report")
	}
	return report, nil
}

func (s *sweeper) try(ctx context.Context, o Operation, p probe) (Read, error) {
	args, obstacle := s.arguments(o, p)
	if obstacle != "" {
		return Read{Tool: o.Tool, Status: Skipped, Note: obstacle}, nil
	}
	var traffic har.Recorder
	ctx, cancel := context.WithTimeout(traffic.Watch(ctx), readLimit)
	defer cancel()
	var result object
	err := o.Run(ctx, s.downloads, args, func(value any) (err error) {
		var data bytes.Buffer
		if err = output.Write(&data, value, output.Options{Format: output.JSON, List: o.List}); err == nil {
			result = objectIn(data.Bytes()) // a list teaches nothing
		}
		return err
	})
	read := judge(o, result, err)
	read.Answers = answersIn(traffic.Exchanges(), s.host)
	if err == nil && p.learn != "" {
		learnt := evaluate(p.learn, result)
		maps.DeleteFunc(learnt, func(_ string, value any) bool { return value == nil })
		maps.Copy(s.learnt, learnt)
	}
	return read, err
}

func (s *sweeper) arguments(o Operation, p probe) (args object, obstacle string) {
	if o.Bulk || leftOut[o.Tool] != "" {
		return nil, cmp.Or(leftOut[o.Tool], "it is a bulk job")
	}
	args = object{}
	for _, name := range o.Required {
		args[name] = s.learnt[name]
	}
	if p.args != "" {
		maps.Copy(args, evaluate(p.args, s.learnt))
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if args[name] == nil {
			return nil, "no list gave a value for " + name
		}
	}
	return args, ""
}

// evaluate runs a jq program that gives an object. Data of another shape gives none.
func evaluate(program string, input object) object {
	query, err := gojq.Parse(program)
	if err != nil {
		panic(err)
	}
	value, _ := query.Run(input).Next()
	if _, failed := value.(error); failed {
		return nil
	}
	data, _ := json.Marshal(value) // to spell numbers as arguments have them
	return objectIn(data)
}

func judge(o Operation, result object, err error) Read {
	read := Read{Tool: o.Tool, Status: Failed, Note: string(fluig.CodeOf(err))}
	switch {
	case err == nil && lacksFirstColumn(o, result):
		read.Status, read.Note = UnexpectedShape, "no row has a value for "+o.Columns[0]
	case err == nil:
		read.Status = OK
	case errors.Is(err, fluig.ErrForbidden):
		read.Status, read.Note = Skipped, "this user lacks the permission"
	case errors.Is(err, fluig.ErrUnsupported):
		read.Status, read.Note = Skipped, "this server or credential does not offer it"
	case errors.Is(err, fluig.ErrBadAnswer):
		read.Status = UnexpectedShape
	}
	return read
}

// lacksFirstColumn catches a renamed field, which decodes without an error.
func lacksFirstColumn(o Operation, result object) bool {
	rows, _ := result[o.List].([]any)
	return len(rows) > 0 && len(o.Columns) > 0 && !slices.ContainsFunc(rows, func(row any) bool {
		members, isObject := row.(object)
		name, _, _ := strings.Cut(o.Columns[0], ".")
		return !isObject || !slices.Contains([]string{"<nil>", "", "0"}, fmt.Sprint(members[name]))
	})
}

func answersIn(exchanges []har.Exchange, host string) (answers []Answer) {
	for _, e := range exchanges {
		_, path, _ := strings.Cut(strings.TrimPrefix(e.URL.String(), host), "/")
		module, _, _ := strings.Cut(path, "/")
		answer := Answer{strings.TrimSpace(e.Method + " /" + module + " " + strings.Trim(e.Header.Get("SOAPAction"), `"`)), e.Status, "a file"}
		if e.ResponseHeader.Get("Content-Disposition") == "" && !strings.HasSuffix(e.URL.Path, "stream") && !strings.Contains(e.URL.Path, "download") {
			answer.Shape = shapeOf(e.ResponseBody)
		}
		if strings.HasPrefix(e.URL.String(), host) && !slices.Contains(answers, answer) {
			answers = append(answers, answer)
		}
	}
	slices.SortFunc(answers, func(a, b Answer) int { return cmp.Or(cmp.Compare(a.Request, b.Request), cmp.Compare(a.Shape, b.Shape)) })
	return answers
}
