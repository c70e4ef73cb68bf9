package studio

import (
	"fmt"
	"strings"
)

// maxMarkdownDiffs keeps a report under the 65,536 characters of a pull request comment.
const maxMarkdownDiffs = 50_000

func (s Status) words(target string) string {
	if s == OnlyOnTarget {
		return "only in " + target
	}
	return string(s)
}

func (d Detail) words(target string) string {
	switch {
	case d.Status == Changed && d.Old+d.New != "":
		return fmt.Sprintf("%s: %q -> %q", strings.TrimSpace(d.Item+" "+d.Field), d.Old, d.New)
	case d.Field == lostByServer:
		return d.Item + " was " + lostByServer
	case d.Old+d.New != "":
		return fmt.Sprintf("%s %s: %q", d.Item, d.Status, d.Old+d.New)
	}
	return d.Item + " " + d.Status.words(target)
}

// listed describes the details that have no unified diff. Layout changes are only counted.
func (c Change) listed(target string) []string {
	var lines []string
	moved := 0
	for _, d := range c.Details {
		if d.Area == areaLayout {
			moved++
		} else if d.Diff == "" || d.Field == lostByServer {
			lines = append(lines, d.words(target))
		}
	}
	if moved > 0 {
		lines = append(lines, count(moved, "change")+" to the layout or the picture")
	}
	return lines
}

func (c Change) unified() string {
	var text strings.Builder
	for _, d := range c.Details {
		text.WriteString(d.Diff)
	}
	return text.String()
}

func (d *Difference) summary() string {
	return fmt.Sprintf("%s between %s and %s; %d the same", count(len(d.Changes), "difference"), d.Source, d.Target, d.Unchanged)
}

// page gathers a report.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func (p *page) lines(prefix string, lines []string) {
	for _, line := range lines {
		p.line("%s%s", prefix, line)
	}
}

// Markdown is the format of a report for a pull request. Any other is plain text.
const Markdown = "markdown"

// Prose describes the differences for a person.
func (d *Difference) Prose(format string) string {
	if format == HTML {
		return d.html()
	}
	var p page
	if format == Markdown {
		p.line("### %s", markdownText(d.summary()))
		p.markdownChanges(d.Changes, d.Target)
		p.markdownList("Warnings", d.Warnings)
		return p.String()
	}
	for _, c := range d.Changes {
		p.line("%s: %s", c.Ref, c.Status.words(d.Target))
		p.lines("  ", c.listed(d.Target))
		p.line("%s", c.unified())
	}
	p.line("%s", d.summary())
	return p.String()
}

func (p *page) markdownChanges(changes []Change, target string) {
	room := maxMarkdownDiffs
	for _, c := range changes {
		p.line("\n#### %s: %s\n", markdownText(c.String()), markdownText(c.Status.words(target)))
		for _, line := range c.listed(target) {
			p.line("- %s", markdownText(line))
		}
		switch diff := c.unified(); {
		case len(diff) > room:
			p.line("\nThe diff, of %s, is too long to show here.", count(strings.Count(diff, "\n"), "line"))
		case diff != "":
			room -= len(diff)
			fence := "```"
			for strings.Contains(diff, fence) {
				fence += fence
			}
			p.line("\n%sdiff\n%s%s", fence, diff, fence)
		}
	}
}

func (p *page) markdownList(title string, lines []string) {
	if len(lines) > 0 {
		p.line("\n#### %s\n", title)
	}
	for _, line := range lines {
		p.line("- %s", markdownText(line))
	}
}

// markdownText keeps names from becoming markup, links or mentions.
func markdownText(text string) string {
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n' || r == '\r':
			out.WriteByte(' ')
		case r == '@':
			out.WriteString("@&#8203;")
		case strings.ContainsRune("\\`*_[]<>#|~&$", r):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// ProseList words a titled list in the manner of the reports here. An empty list gives nothing.
func ProseList(format, title string, lines []string) string {
	var p page
	if format == Markdown {
		p.markdownList(title, lines)
	} else if len(lines) > 0 {
		p.line("%s:", title)
		p.lines("  ", lines)
	}
	return p.String()
}
