package studio

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// maxRefusalLines is how much of an artifact's diff a refusal shows.
const maxRefusalLines = 40

// isDefinition reports whether the detail changes the definition of a process, apart from its scripts and picture.
func (d Detail) isDefinition() bool {
	return d.Area != areaScript && d.Area != areaFile && d.Area != areaSetting && d.Item != "diagram" && d.Field != "processDiagram"
}

func (d Detail) replacesPart() bool {
	return (d.Area == areaScript || d.Area == areaFile) && d.Status == Changed && len(d.before) > 0
}

// isNamed reports whether a user's name for an artifact means a.
func (a *artifact) isNamed(name string) bool {
	name = strings.TrimPrefix(name, string(a.Kind)+":")
	return name != "" && (name == a.ID || a.form != nil && (name == a.form.dir || name == a.name))
}

func (p *Plan) mayOverwrite(a *artifact) bool {
	return slices.ContainsFunc(p.opts.Overwrite, a.isNamed)
}

// checkOverwriteNames refuses a name that would be ignored, or that would allow more than one artifact.
func (p *Plan) checkOverwriteNames(artifacts []*artifact) error {
	for _, name := range p.opts.Overwrite {
		var named []string
		for _, a := range artifacts {
			if a.isNamed(name) {
				named = append(named, string(a.Kind)+":"+a.ID)
			}
		}
		switch named = slices.Compact(named); {
		case len(named) == 0:
			return fluig.Errorf(fluig.ErrInvalid, "cannot overwrite %q: nothing in this deploy has that name", name).WithHint("give the id that the refusal showed")
		case len(named) > 1:
			return fluig.Errorf(fluig.ErrInvalid, "cannot overwrite %q: it names more than one thing", name).WithHint("use one of %s", listSome(named))
		}
	}
	return nil
}

// guard refuses to replace content on the target that the project never had, such as somebody's urgent fix.
func (p *Plan) guard(ctx context.Context, pair *pair) (err error) {
	if p.past == nil || pair.target == nil || pair.target.process != nil && len(pair.target.process.released) == 0 {
		return nil
	}
	ofDefinition := originOurs
	if pair.source.process != nil && slices.ContainsFunc(pair.Details, Detail.isDefinition) {
		if ofDefinition, err = p.past.ofDefinition(ctx, pair); err != nil {
			return err
		}
	}
	foreign := Change{Ref: pair.Ref}
	for _, d := range pair.Details {
		from := originOurs
		if d.isDefinition() {
			from = ofDefinition
		} else if d.replacesPart() {
			if from, err = p.past.ofPart(ctx, pair, d); err != nil {
				return err
			}
		}
		if pair.origin = max(pair.origin, from); from == originForeign {
			foreign.Details = append(foreign.Details, d)
		}
	}
	switch {
	case pair.origin == originOurs:
	case p.mayOverwrite(pair.source):
		p.warn("%s is overwritten as asked, although the project may never have had what %s holds", pair.Ref, p.Target)
	case pair.origin == originUnknown:
		p.unverified = append(p.unverified, pair.String())
	default:
		p.refuseOverwrite(foreign.withDiffs(p.Target, p.Source), pair.source.paths[0])
	}
	return nil
}

func (p *Plan) refuseOverwrite(c Change, file string) {
	lines := append(c.listed(p.Target), strings.Split(strings.TrimSuffix(c.unified(), "\n"), "\n")...)
	if more := len(lines) - maxRefusalLines; more > 0 {
		lines = append(lines[:maxRefusalLines], "and "+count(more, "more line"))
	}
	for i, line := range lines {
		if len(line) > maxExcerpt { // a minified file is one long line
			lines[i] = strings.ToValidUTF8(line[:maxExcerpt], "") + "…"
		}
	}
	p.obstruct("%s was changed in %s, and the project never had that version. The deploy would do this to it:\n    %s",
		c.Ref, p.Target, strings.TrimSpace(strings.Join(lines, "\n    ")))
	p.advice = append(p.advice, hint.Format("to keep the change to %s, get it with %s; to replace it, add %s", c.Ref,
		hint.Command("pull", fmt.Sprintf("%q", p.past.project.pathOf(file))).InGo("Project.Pull"),
		hint.Arg("overwrite "+quoteIfNeeded(string(c.Kind)+":"+c.ID)).InGo(fmt.Sprintf("%q to DeployOptions.Overwrite", string(c.Kind)+":"+c.ID))))
}

func quoteIfNeeded(word string) string {
	if strings.ContainsAny(word, " ()[]&'") {
		return fmt.Sprintf("%q", word)
	}
	return word
}

// warnUnverified names what is replaced with no way to tell whose it is.
func (p *Plan) warnUnverified(ctx context.Context) {
	if len(p.unverified) > 0 {
		p.warn("cannot tell whether someone changed %s in %s: this working copy never pulled or deployed it, and %s",
			listSome(p.unverified), p.Target, p.past.git(ctx).Gap)
	}
}
