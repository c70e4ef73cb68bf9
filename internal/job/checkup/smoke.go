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
	"github.com/go-fluig/go-fluig/internal/op"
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

type sweeper struct {
	call   *op.Call
	learnt op.Args
	report Sweep
}

// Smoke makes each read among ops once, with ids taken from the server's own lists.
func Smoke(ctx context.Context, c *op.Call, ops []*op.Op) (Sweep, error) {
	if err := c.Client.Ping(ctx); err != nil {
		return Sweep{}, err
	}
	downloads, err := os.MkdirTemp("", "fluig-smoke-")
	if err != nil {
		return Sweep{}, fluig.Errorf(fluig.ErrConfig, "there is no temporary folder for downloads: %w", err)
	}
	defer func() { _ = os.RemoveAll(downloads) }()
	s := sweeper{call: new(*c), learnt: op.Args{}, report: Sweep{Version: buildinfo.Version(), Credential: c.Client.Config().Credential(), Counts: map[Status]int{}}}
	if s.call.Files, err = sandbox.New(downloads, ""); err != nil {
		return Sweep{}, err
	}
	if s.report.ServerVersion, err = c.Client.ServerVersion(ctx); err != nil {
		s.report.ServerVersion = "could not be read"
	}

	reads, plan := map[string]*op.Op{}, slices.Clone(probes)
	for _, o := range ops {
		if reads[o.Tool] = o; o.Writes == "" && o.Env != op.EnvNone && !slices.ContainsFunc(probes, func(p probe) bool { return p.tool == o.Tool }) {
			plan = append(plan, probe{tool: o.Tool})
		}
	}
	for i, p := range plan {
		c.Progress(op.Progress{Label: "reads", Done: int64(i), Total: int64(len(plan))})
		read, err := s.try(ctx, reads[p.tool], p)
		if code := fluig.CodeOf(err); ctx.Err() != nil || code == fluig.ErrAuth || code == fluig.ErrLoginBlocked {
			return Sweep{}, cmp.Or(err, ctx.Err())
		}
		if err != nil && read.Status != Skipped { // for the user's eyes; the report must not have it
			c.Notef("%s: %v", p.tool, err)
		}
		s.report.Reads = append(s.report.Reads, read)
		s.report.Counts[read.Status]++
	}
	if bad := s.report.Counts[Failed] + s.report.Counts[UnexpectedShape]; bad > 0 {
		return s.report, op.WithResult(fluig.Errorf(ErrFailed, "%d of %d reads did not work", bad, len(plan)).
			WithHint("the report from --format json holds no data, and is fit for a bug report"))
	}
	return s.report, nil
}

func (s *sweeper) try(ctx context.Context, o *op.Op, p probe) (Read, error) {
	args, obstacle := s.arguments(o, p)
	if obstacle != "" {
		return Read{Tool: o.Tool, Status: Skipped, Note: obstacle}, nil
	}
	var traffic har.Recorder
	ctx, cancel := context.WithTimeout(traffic.Watch(ctx), readLimit)
	defer cancel()
	var result op.Args
	err := s.call.Read(ctx, o, args, func(value any) (err error) {
		var data bytes.Buffer
		if err = output.Write(&data, value, output.Options{Format: output.JSON, List: o.List}); err == nil {
			result, _ = op.ParseArgs(data.Bytes()) // a list teaches nothing
		}
		return err
	})
	read := judge(o, result, err)
	read.Answers = answersIn(traffic.Exchanges(), s.call.Client.Config().Host)
	if err == nil && p.learn != "" {
		learnt := evaluate(p.learn, result)
		maps.DeleteFunc(learnt, func(_ string, value any) bool { return value == nil })
		maps.Copy(s.learnt, learnt)
	}
	return read, err
}

func (s *sweeper) arguments(o *op.Op, p probe) (args op.Args, obstacle string) {
	if o.Exposure == op.ShellOnly || leftOut[o.Tool] != "" {
		return nil, cmp.Or(leftOut[o.Tool], "it is a bulk job")
	}
	args = op.Args{}
	for _, f := range o.ToolFields() {
		if f.Required {
			args[f.Name] = s.learnt[f.Name]
		}
	}
	if p.args != "" {
		maps.Copy(args, evaluate(p.args, s.learnt))
	}
	args["env"] = s.call.Env
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if args[name] == nil {
			return nil, "no list gave a value for " + name
		}
	}
	return args, ""
}

// evaluate runs a jq program that gives an object. Data of another shape gives none.
func evaluate(program string, input op.Args) op.Args {
	query, err := gojq.Parse(program)
	if err != nil {
		panic(err)
	}
	value, _ := query.Run(input).Next()
	if _, failed := value.(error); failed {
		return nil
	}
	data, _ := json.Marshal(value) // to spell numbers as arguments have them
	object, _ := op.ParseArgs(data)
	return object
}

func judge(o *op.Op, result op.Args, err error) Read {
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
func lacksFirstColumn(o *op.Op, result op.Args) bool {
	rows, _ := result[o.List].([]any)
	return len(rows) > 0 && len(o.Columns) > 0 && !slices.ContainsFunc(rows, func(row any) bool {
		members, isObject := row.(op.Args)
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
