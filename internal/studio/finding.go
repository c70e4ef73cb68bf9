package studio

import (
	"encoding/xml"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/studio/check"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// Severity says whether a [Finding] stops a deploy.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// The rules that this package reports. Package check declares them.
const (
	ruleManifest   = "manifest"
	ruleUnreadable = "unreadable"
	ruleDuplicate  = "duplicate-id"
	ruleName       = "file-name"
	ruleUnused     = "unused-file"
	ruleEmpty      = "empty-script"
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

func (f Finding) String() string { return f.forRules().String() }

func (f Finding) forRules() check.Finding {
	return check.Finding{File: f.File, Line: f.Line, Severity: check.Severity(f.Severity), Rule: f.Rule, Message: f.Message}
}

func forRules(findings []Finding) []check.Finding {
	converted := make([]check.Finding, len(findings))
	for i, f := range findings {
		converted[i] = f.forRules()
	}
	return converted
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
	Accepted int       `json:"accepted,omitempty"` // findings that the baseline hides
	Fixed    int       `json:"fixed,omitempty"`    // findings that were corrected before this report
	Warnings []string  `json:"warnings,omitempty"`

	checked      int
	root         string
	all, shown   []check.Finding // with and without the accepted ones; their files are named from root
	inRepository func(file string) string
}

func (p *Project) report(findings []Finding, checked int) Report {
	return newReport(p.root, forRules(findings), nil, checked)
}

// Errors returns the findings that stop a deploy.
func (r Report) Errors() []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return !f.isError() })
}

// Annotate makes the text of the report mark lines in a GitHub pull request. GitHub's
// paths start at the repository.
func (r *Report) Annotate(inRepository func(file string) string) { r.inRepository = inRepository }

// Prose gives one finding a line, as compilers do, and a total. The format "sarif" is for code scanners.
func (r Report) Prose(format string) string {
	if format == SARIF {
		return r.sarif()
	}
	var p page
	for _, f := range r.Findings {
		p.line("%s", strings.NewReplacer("\r", " ", "\n", " ").Replace(f.String()))
		if r.inRepository != nil {
			p.line("%s", f.Annotation(r.inRepository(f.File)))
		}
	}
	failures := len(r.Errors())
	total := fmt.Sprintf("%s checked: %s, %s", count(r.checked, "artifact"), count(failures, "error"), count(len(r.Findings)-failures, "warning"))
	if r.Accepted > 0 {
		total += fmt.Sprintf("; %d more in the baseline", r.Accepted)
	}
	if r.Fixed > 0 {
		total += fmt.Sprintf("; %d fixed", r.Fixed)
	}
	p.line("%s", total)
	return p.String()
}

// SARIF is a format of [Report.Prose].
const SARIF = "sarif"

func (r Report) sarif() string {
	findings := slices.Clone(r.shown)
	for i, f := range findings {
		if findings[i].File = path.Join(r.root, f.File); r.inRepository != nil {
			findings[i].File = r.inRepository(findings[i].File)
		}
	}
	return check.SARIF(findings)
}

// Annotation is the command that marks the finding in a GitHub pull request, in that file.
func (f Finding) Annotation(file string) string {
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
