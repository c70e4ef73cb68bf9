package catalog

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/op"
)

type logInput struct {
	Since       string `json:"since,omitempty" help:"How long ago, as 30m, 2h or 1d, or an instant such as 2026-03-02T09:00"`
	Level       string `json:"level,omitempty" enum:"TRACE,DEBUG,INFO,WARN,ERROR,FATAL" help:"Lowest level to show"`
	Grep        string `json:"grep,omitempty" help:"Regular expression that some part of the entry must match, in any letter case"`
	ScriptsOnly bool   `json:"scriptsOnly,omitempty" help:"Only what scripts wrote through log"`
	Limit       int    `json:"limit,omitempty" min:"1" max:"100000" help:"Newest so many; 100 if absent, or 10000 with since in the shell"`
	Follow      bool   `json:"follow,omitempty" tool:"-" help:"Go on printing new entries until Ctrl-C or --timeout"`
}

func (in logInput) options() (opts admin.LogOptions, err error) {
	opts = admin.LogOptions{Level: in.Level, ScriptsOnly: in.ScriptsOnly, Limit: in.Limit}
	if in.Grep != "" {
		if opts.Match, err = regexp.Compile("(?im)" + in.Grep); err != nil {
			return opts, fluig.Errorf(fluig.ErrInvalid, "%q is not a regular expression", in.Grep).WithHint(`put \ before a bracket or any other special character`)
		}
	}
	ago, notDuration := time.ParseDuration(in.Since)
	if number, inDays := strings.CutSuffix(in.Since, "d"); inDays {
		days, err := strconv.Atoi(number)
		ago, notDuration = time.Duration(days)*24*time.Hour, err
	}
	switch {
	case in.Since == "":
	case notDuration == nil && ago > 0:
		opts.Since = time.Now().Add(-ago)
	default:
		if opts.Since, err = parseWorkInstant(in.Since); err != nil {
			return opts, fluig.Errorf(fluig.ErrInvalid, "%q is neither a length of time nor an instant", in.Since).WithHint("write it as 30m, 2h, 1d or 2026-03-02T09:00")
		}
	}
	return opts, nil
}

func (in logInput) Validate() error {
	_, err := in.options()
	return err
}

type logReport struct{ admin.Log }

func (r logReport) Prose(string) string {
	var text strings.Builder
	for _, entry := range r.Entries {
		text.WriteString(entry.String() + "\n")
	}
	return text.String()
}

var _ = define(op.Spec{
	Tool: "fluig_log", Command: "log", Toolset: "sql", Exposure: op.Extra, Writes: op.ConfirmInProduction, Additive: true,
	Summary: "Read the server's log, with nothing installed there",
	Notes: "It saves and removes a scratch dataset, so it counts as a write. The log holds business data, such as whole cards. " +
		"In a cluster it is the log of the node that answers.",
	Example: "fluig log --env demo\nfluig log --since 2026-03-07 --level error --grep 'centro de custo' --env demo\n" +
		"fluig log --scripts-only --follow --timeout 1s --env demo",
	List: "items", Columns: []string{"time", "level", "message"}, Formats: []string{"text"}, DefaultFormat: "text",
}, func(ctx context.Context, c *op.Call, in logInput) (logReport, error) {
	opts, _ := in.options() // it was checked
	if !c.Shell && opts.Limit == 0 {
		opts.Limit = 100
	}
	service := admin.New(c.Client)
	if !in.Follow {
		log, err := service.Log(ctx, opts)
		return logReport{log}, err
	}
	warnings, err := service.FollowLog(ctx, opts, 0, func(part admin.Log) error { return c.Emit(logReport{part}) })
	return logReport{admin.Log{Entries: []admin.LogEntry{}, Warnings: warnings}}, err
})
