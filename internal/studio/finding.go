package studio

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// Severity says whether a [Finding] stops a deploy.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// The rules of a finding, beside those of package jscheck.
const (
	ruleManifest   = "manifest"
	ruleUnreadable = "unreadable"
	ruleDuplicate  = "duplicate-id"
	ruleName       = "file-name"
	ruleUnused     = "unused-file"
	ruleEmpty      = "empty-script"
	ruleEntryPoint = "entry-point"
	ruleForm       = "form"
	ruleXML        = "malformed-xml"
	ruleStale      = "stale-xml"
	ruleMissing    = "missing-file"
)

// Finding is one thing wrong with a project.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	Message  string   `json:"message"`
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s: %s (%s)", f.File, f.Line, f.Severity, f.Message, f.Rule)
}

func (f Finding) isError() bool { return f.Severity == SeverityError }

func failure(file string, line int, rule, message string) Finding {
	return Finding{file, line, SeverityError, rule, message}
}

func warning(file string, line int, rule, message string) Finding {
	return Finding{file, line, SeverityWarning, rule, message}
}

// fault turns the error of a reader into a finding, at the error's line if it has one.
func fault(file, rule string, err error) Finding {
	var (
		syntax   *xml.SyntaxError
		manifest *layout.ManifestError
	)
	switch {
	case errors.As(err, &syntax):
		return failure(file, syntax.Line, rule, syntax.Msg)
	case errors.As(err, &manifest):
		return failure(file, manifest.Line, rule, manifest.Message)
	}
	line, message := 1, err.Error()
	if rest, ok := strings.CutPrefix(message, file+", line "); ok { // as text that cannot be decoded is reported
		number, reason, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		message = reason
	}
	if known, ok := errors.AsType[*fluig.Error](err); ok && known.Hint != "" {
		message += "; " + known.Hint
	}
	return failure(file, line, rule, message)
}

// Report is the result of [Project.Check].
type Report struct {
	Findings []Finding `json:"findings"`

	checked      int
	inRepository func(file string) string
}

// report sorts findings and names their files from where the command was run.
func (p *Project) report(findings []Finding, checked int) Report {
	r := Report{Findings: make([]Finding, len(findings)), checked: checked}
	for i, f := range findings {
		f.File = path.Join(p.root, f.File)
		r.Findings[i] = f
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
	return r
}

// Errors returns the findings that stop a deploy.
func (r Report) Errors() []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return !f.isError() })
}

// Annotate makes the text of the report mark lines in a GitHub pull request. GitHub's
// paths start at the repository.
func (r *Report) Annotate(inRepository func(file string) string) { r.inRepository = inRepository }

// Prose gives one finding a line, as compilers do, and a total.
func (r Report) Prose(string) string {
	var p page
	for _, f := range r.Findings {
		p.line("%s", strings.NewReplacer("\r", " ", "\n", " ").Replace(f.String()))
		if r.inRepository != nil {
			p.line("%s", f.annotation(r.inRepository(f.File)))
		}
	}
	failures := len(r.Errors())
	p.line("%s checked: %s, %s", count(r.checked, "artifact"), count(failures, "error"), count(len(r.Findings)-failures, "warning"))
	return p.String()
}

func (f Finding) annotation(file string) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	file = strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(file))
	return fmt.Sprintf("::%s file=%s,line=%d,title=%s::%s", f.Severity, file, f.Line, f.Rule, data.Replace(f.Message))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
