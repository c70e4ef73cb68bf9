package studio

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/studio/check"
)

// Uses is the answer to "what breaks if I change this?".
type Uses struct {
	Uses     []check.Use `json:"uses"`
	Total    int         `json:"total"` // more than the uses listed, if a limit cut them
	Searched int         `json:"searched"`
	Warnings []string    `json:"warnings,omitempty"`
}

// Uses finds what names something in the selected part of the project. kind may be blank.
func (p *Project) Uses(name string, kind check.Kind) (*Uses, error) {
	artifacts, err := p.selected()
	if err != nil {
		return nil, err
	}
	found := findUses(p.index(artifacts), p.artifacts, name, kind)
	for i, use := range found {
		found[i].File = p.pathOf(use.File)
	}
	uses := &Uses{Uses: found, Total: len(found), Searched: len(artifacts)}
	var unread []string
	for _, a := range artifacts {
		for _, f := range a.faults {
			if f.Rule == ruleUnreadable || f.Rule == ruleXML {
				unread = append(unread, p.pathOf(f.File))
			}
		}
		if a.process != nil && a.process.definition == nil && !a.isFaulty() {
			uses.Warnings = append(uses.Warnings, a.String()+" has no definition here, so only its scripts were searched")
		}
	}
	if len(unread) > 0 {
		return uses, fluig.Errorf(fluig.ErrPartial, "could not read %s, which may hold more uses", listSome(unread))
	}
	return uses, nil
}

// findUses also knows a form by its title, folder or number.
func findUses(index *check.Index, artifacts []*artifact, name string, kind check.Kind) []check.Use {
	found := append([]check.Use{}, index.Uses(name, kind)...)
	for _, a := range ofKind(Form, artifacts) {
		names := []string{a.name, a.form.dir, strconv.Itoa(a.form.id)}
		if (kind == "" || kind == check.Form) && !strings.EqualFold(a.ID, name) && name != "0" && slices.Contains(names, name) {
			found = append(found, index.Uses(a.ID, check.Form)...)
		}
	}
	return found
}

// Uses finds what names something on a server. Processes are searched in the version in use.
// With [fluig.ErrPartial] it also returns what it found.
func (s *Server) Uses(ctx context.Context, name string, kind check.Kind) (*Uses, error) {
	return s.uses(ctx, name, kind, true)
}

func (s *Server) uses(ctx context.Context, name string, kind check.Kind, inForms bool) (*Uses, error) {
	listed, err := s.listCode(ctx, func(k Kind) bool { return inForms || k != Form })
	if err == nil && inForms {
		err = s.fillAll(ctx, listed)
	} else if err == nil {
		err = s.fill(ctx, listed, listed.artifacts)
	}
	if err != nil {
		return nil, err
	}
	index := serverIndex(listed, listed.artifacts)
	uses := &Uses{Uses: findUses(index, listed.artifacts, name, kind), Searched: len(listed.artifacts)}
	isDataset := len(listed.byRef[Ref{Dataset, name}.folded()])+len(listed.byRef[Ref{Form, name}.folded()]) > 0
	switch {
	case kind == check.Dataset || isDataset && (kind == "" || kind == check.Form):
		err = s.addJobs(ctx, uses, name)
	case kind == "" || kind == check.User:
		// A process names a user by code, and people know the login.
		var u admin.User
		if u, err = s.admin.User(ctx, name); err == nil && !strings.EqualFold(u.Code, name) {
			uses.Uses = append(uses.Uses, index.Uses(u.Code, check.User)...)
		}
	}
	if errors.Is(err, fluig.ErrForbidden) {
		uses.Warnings = append(uses.Warnings, "could not look at jobs and user codes, which needs an administrator")
	} else if err != nil && !errors.Is(err, fluig.ErrNotFound) {
		return nil, err
	}
	uses.Total = len(uses.Uses)
	return uses, lostError(lostFiles(s.env, listed.artifacts))
}

func (s *Server) addJobs(ctx context.Context, uses *Uses, dataset string) error {
	jobs, err := s.admin.Jobs(ctx, admin.JobListOptions{DatasetID: dataset})
	for _, job := range jobs {
		uses.Uses = append(uses.Uses, check.Use{Kind: "job", ID: job.ID(), As: check.Dataset, How: "job", Text: "synchronises " + dataset})
	}
	return err
}

// AdviseDelete says what still names a dataset, group or role. For a group or role it does not read the forms.
func (s *Server) AdviseDelete(ctx context.Context, name string, kind check.Kind) (advice []string) {
	uses, err := s.uses(ctx, name, kind, kind == check.Dataset)
	if uses != nil {
		var users []string
		for _, use := range uses.Uses {
			user := fmt.Sprint(use.Kind, " ", use.ID)
			if !slices.Contains(users, user) && (use.Kind != kind || use.ID != name) {
				users = append(users, user)
			}
		}
		if advice = uses.Warnings; len(users) > 0 {
			advice = append(advice, fmt.Sprintf("%s %s is named by %s, which may stop working", kind, name, listSome(users)))
		}
	}
	if err != nil {
		advice = append(advice, fmt.Sprintf("could not find all that uses %s %s: %v", kind, name, err))
	}
	return advice
}

// Prose lists the uses as grep does.
func (u *Uses) Prose(string) string {
	var p page
	for _, use := range u.Uses {
		if use.File == "" {
			p.line("%s %s: %s", use.Kind, use.ID, use.Text)
		} else {
			p.line("%s:%d: [%s] %s", use.File, use.Line, use.How, use.Text)
		}
	}
	total := fmt.Sprintf("%s found in %s", count(u.Total, "use"), count(u.Searched, "artifact"))
	if u.Total > len(u.Uses) {
		total += fmt.Sprintf("; %d shown", len(u.Uses))
	}
	p.line("%s", total)
	return p.String()
}
