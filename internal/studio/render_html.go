package studio

import (
	"bytes"
	"html"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/studio/diagram"
)

// HTML is the format of a report in one page, which draws each changed process.
const HTML = "html"

const htmlHead = `<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1d2939; background: #fff; margin: 2rem }
h1 { font-size: 1.3rem } h2 { font-size: 1.1rem; margin-top: 2rem; padding-top: 1rem; border-top: 1px solid #d0d5dd }
figure { margin: 1rem 0; overflow-x: auto } figcaption { font-weight: 600 }
pre { background: #f9fafb; padding: .75rem; overflow-x: auto; font-size: 13px }
ins { background: #d5f2dd; text-decoration: none } del { background: #fddcd9; text-decoration: none }
</style>`

func (d *Difference) html() string {
	var p page
	p.line("%s\n<title>%s</title></head><body>\n<h1>%[2]s</h1>", htmlHead, html.EscapeString(d.summary()))
	p.htmlList(d.Warnings)
	for _, c := range d.Changes {
		p.line("<h2>%s: %s</h2>", html.EscapeString(c.String()), html.EscapeString(c.Status.words(d.Target)))
		p.htmlList(c.listed(d.Target))
		switch before, after := d.drawn[c.Ref][0], d.drawn[c.Ref][1]; {
		case after == nil:
		case before == nil:
			p.htmlPicture("New, from "+d.Source, after, diagram.Marks{})
		default:
			old, now := diagram.ChangeMarks(before, after)
			p.htmlPicture("Before, in "+d.Target, before, old)
			p.htmlPicture("After, from "+d.Source, after, now)
		}
		p.htmlDiff(c.unified())
	}
	p.line("</body></html>")
	return p.String()
}

// definitions returns what a process is on the target and what a deploy would make it. Either can be nil.
func (p *pair) definitions() (both [2]*processxml.Definition) {
	if p.source.process == nil || p.target == nil && p.source.process.definition == nil {
		return both
	}
	if p.target != nil {
		both[0] = p.target.process.definition
	}
	both[1], _ = p.definition(p.formID()) // a script that XML cannot carry leaves the picture out
	return both
}

func (p *page) htmlList(lines []string) {
	if len(lines) == 0 {
		return
	}
	p.line("<ul>")
	for _, line := range lines {
		p.line("<li>%s</li>", html.EscapeString(line))
	}
	p.line("</ul>")
}

// htmlPicture draws the definition itself. The picture that a server holds is not trusted in a page.
func (p *page) htmlPicture(caption string, definition *processxml.Definition, marks diagram.Marks) {
	process, err := diagram.FromDefinition(definition)
	if err != nil {
		p.line("<p>%s</p>", html.EscapeString(caption+": it cannot be drawn: "+err.Error()))
		return
	}
	_, svg, _ := bytes.Cut(process.SVG(marks), []byte("\n")) // without the XML declaration
	p.line("<figure><figcaption>%s</figcaption>\n%s</figure>", html.EscapeString(caption), svg)
}

func (p *page) htmlDiff(diff string) {
	if diff == "" {
		return
	}
	p.WriteString("<pre>")
	for line := range strings.Lines(diff) {
		if tag := map[byte]string{'+': "ins", '-': "del"}[line[0]]; tag != "" {
			p.WriteString("<" + tag + ">" + html.EscapeString(line) + "</" + tag + ">")
		} else {
			p.WriteString(html.EscapeString(line))
		}
	}
	p.line("</pre>")
}
