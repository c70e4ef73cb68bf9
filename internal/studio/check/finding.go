package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-fluig/go-fluig/internal/base/spelling"
	"github.com/go-fluig/go-fluig/internal/js"
)

// Severity says whether a [Finding] stops a deploy.
type Severity string

// The severities. Off is only a setting: no finding has it.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Off     Severity = "off"
)

// Finding is one thing wrong with a project.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	Message  string   `json:"message"`

	strict bool   // a strict check makes it an error
	anchor string // tells it from the rule's other findings in the file, wherever its line moves
	fix    correction
}

// correction replaces a span of a script.
type correction struct {
	js.Span
	text   string
	script *Source // nil if the finding has no correction
}

func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s: %s (%s)", f.File, f.Line, f.Severity, f.Message, f.Rule)
}

// IsError reports whether the finding fails a check.
func (f Finding) IsError() bool { return f.Severity == Error }

// Required reports whether the finding stops every deploy of its artifact, whatever the settings.
func (f Finding) Required() bool {
	rule := findRule(f.Rule)
	return f.IsError() && (rule == nil || rule.Required)
}

// ErrorIfStrict returns the warning as one that a strict check makes an error.
func (f Finding) ErrorIfStrict() Finding {
	f.strict = true
	return f
}

// mildIf leaves a doubtful or harmless case as a warning, even in a strict check.
func (f *Finding) mildIf(mild bool) *Finding {
	if mild {
		f.Severity, f.strict = Warning, false
	}
	return f
}

// Sorted puts findings in the order of their files and lines, without repeats.
func Sorted(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(findings, func(a, b Finding) bool {
		return a.File == b.File && a.Line == b.Line && a.Rule == b.Rule && a.Message == b.Message && a.Severity == b.Severity
	})
}

// place is where a finding or a use is.
type place struct {
	file        string
	line        int
	label       string // says which part of the file, when the line cannot
	text, above string // the line, and the one before it
}

// placeIn describes the line of text that holds an offset.
func placeIn(source *Source, lines js.Lines, offset int) place {
	text := func(line int) string {
		if line < 1 {
			return ""
		}
		end := len(source.Text)
		if line < len(lines) {
			end = lines[line]
		}
		return strings.TrimSpace(source.Text[lines[line-1]:end])
	}
	line := lines.At(offset)
	p := place{file: source.File, line: line, text: text(line), above: text(line - 1)}
	if source.Embedded {
		p.line, p.label = 1, fmt.Sprintf("script %s, line %d", source.Name, line)
	}
	return p
}

// report adds a finding of the running rule. The pointer is valid until the next one.
type report func(at place, format string, args ...any) *Finding

func reporter(rule *Rule, findings *[]Finding) report {
	return func(at place, format string, args ...any) *Finding {
		f := Finding{File: at.file, Line: at.line, Severity: rule.Level, Rule: rule.Name, Message: fmt.Sprintf(format, args...), strict: rule.Strict, anchor: at.text}
		if at.label != "" {
			f.Message = at.label + ": " + f.Message
		}
		if !rule.Required && at.silences(rule.Name) {
			return &Finding{}
		}
		*findings = append(*findings, f)
		return &(*findings)[len(*findings)-1]
	}
}

const silencer = "fluig-ignore"

// silences looks for "// fluig-ignore RULE" on the line, or alone on the line above. With no rule it silences all.
func (p place) silences(rule string) bool {
	for i, line := range [...]string{p.text, p.above} {
		before, after, found := strings.Cut(line, silencer)
		if !found {
			continue
		}
		before = strings.TrimSpace(before)
		inComment := slices.ContainsFunc([]string{"//", "/*", "<!--"}, func(opener string) bool {
			return before == opener || i == 0 && strings.HasSuffix(before, opener)
		})
		names := strings.FieldsFunc(strings.Replace(after, "-->", "", 1), func(r rune) bool { return r != '-' && !unicode.IsLetter(r) })
		if inComment && (len(names) == 0 || slices.Contains(names, rule)) {
			return true
		}
	}
	return false
}

// suggestion offers the nearest name, or else another fix.
func suggestion(name string, known []string, otherwise string) string {
	if nearest := spelling.Nearest(name, known); nearest != "" && spelling.Distance(name, nearest) <= 2 {
		return "did you mean " + nearest + "?"
	}
	return otherwise
}

// Levels says how much each rule matters to a project.
type Levels struct {
	Strict bool
	Rules  map[string]string // a [Severity], by the name of a rule; it wins over Strict
}

// ValidateLevel says why a rule cannot be given a level.
func ValidateLevel(name, level string) error {
	if _, err := RuleNamed(name); err != nil {
		return err
	}
	if !slices.Contains([]Severity{Error, Warning, Off}, Severity(level)) {
		return fmt.Errorf(`the level of %s must be "error", "warning" or "off", not %q`, name, level)
	}
	return nil
}

// Apply gives findings their levels, and drops those that are off.
func (l Levels) Apply(findings []Finding) (kept []Finding) {
	for _, f := range findings {
		switch level := Severity(l.Rules[f.Rule]); {
		case f.Required():
		case level == Off:
			continue
		case level == Error || level == Warning:
			f.Severity = level
		case l.Strict && f.strict:
			f.Severity = Error
		}
		kept = append(kept, f)
	}
	return kept
}
