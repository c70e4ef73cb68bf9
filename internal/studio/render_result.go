package studio

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

func (p *Plan) summary() string {
	rest := fmt.Sprintf("%d unchanged", p.Unchanged)
	if p.Ignored > 0 {
		rest += ", " + count(p.Ignored, "file") + " ignored"
	}
	switch {
	case slices.ContainsFunc(p.Steps, func(s *Step) bool { return s.Failed }):
		return "The deploy to " + p.Target + " failed"
	case len(p.Steps) == 0:
		return fmt.Sprintf("Nothing to deploy to %s; %s", p.Target, rest)
	case p.Applied:
		return fmt.Sprintf("Deployed to %s: %s, read back; %s", p.Target, count(len(p.Steps), "step"), rest)
	}
	return fmt.Sprintf("Plan for %s: %s; %s", p.Target, count(len(p.Steps), "step"), rest)
}

func (s *Step) String() string {
	text := string(s.Action) + " " + s.Ref.String()
	if s.Version != 0 {
		text += fmt.Sprintf(", version %d", s.Version)
	}
	if s.Note != "" {
		text += " (" + s.Note + ")"
	}
	switch s.Storage {
	case layout.StorageTables:
		text += ", with its records in tables of its own"
	case layout.StorageShared:
		text += ", with its records in the shared table"
	}
	if s.Failed {
		text += ": FAILED"
	}
	return text
}

// Prose describes the plan, or the deploy that followed it. Markdown has the diffs too.
func (p *Plan) Prose(format string) string {
	var out page
	if format == Markdown {
		out.line("### %s\n", markdownText(p.summary()))
		var changes []Change
		for i, step := range p.Steps {
			out.line("%d. %s", i+1, markdownText(step.String()))
			for _, line := range step.Outline {
				out.line("    - %s", markdownText(strings.TrimSpace(line)))
			}
			if step.Action != Release {
				changes = append(changes, step.pair.withDiffs(p.Target, p.Source))
			}
		}
		out.markdownChanges(changes, p.Target)
		out.markdownList(p.leftoversTitle(), p.leftoverLines())
		out.markdownList("Warnings", p.Warnings)
		return out.String()
	}
	for _, step := range p.Steps {
		out.line("%s", step)
		out.lines("    ", step.Outline)
		if step.Action == Update {
			out.lines("    ", Change{Details: step.Details}.listed(p.Target))
		}
	}
	out.WriteString(ProseList(format, p.leftoversTitle(), p.leftoverLines()))
	out.line("%s", p.summary())
	return out.String()
}

func (p *Plan) leftoversTitle() string { return "Gone from the project, and still in " + p.Target }

func (p *Plan) leftoverLines() (lines []string) {
	for _, l := range p.Leftovers {
		lines = append(lines, l.String()+": "+l.Note)
	}
	return lines
}

// Prose lists what the pull did to each file.
func (r *Pulled) Prose(string) string {
	var p page
	written := 0
	for _, f := range r.Files {
		if f.Status == Kept {
			p.line("%-11s %s (changed here, not on the server)", f.Status, f.Path)
			continue
		}
		p.line("%-11s %s", f.Status, f.Path)
		written++
	}
	if r.Backup != "" {
		p.line("The previous files are in %s", r.Backup)
	}
	verb := "pulled"
	if r.DryRun {
		verb = "would be pulled"
	}
	p.line("%s %s; %d unchanged", count(written, "file"), verb, r.Unchanged)
	return p.String()
}
