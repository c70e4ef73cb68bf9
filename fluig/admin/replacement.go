package admin

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/url"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// Person names a user in a replacement.
type Person struct {
	Code  string `json:"code"`
	Login string `json:"login"`
	Name  string `json:"name"`
	Email string `json:"mail"`
}

// Replacement lets one user act for another for a time.
type Replacement struct {
	User       Person     `json:"user"` // who is absent
	Substitute Person     `json:"replacedByUser"`
	Start      fluig.Time `json:"startAt"`
	End        fluig.Time `json:"endAt"`
	Reason     string     `json:"replacementJustify"`
	Processes  []string   `json:"processIdList"` // empty for all
}

// ReplacementListOptions narrows [Service.Replacements] by login. The zero value matches all.
type ReplacementListOptions struct {
	User       string `url:"userLogin,omitempty"`
	Substitute string `url:"replacedByUserLogin,omitempty"`
}

// Replacements yields the matching replacements, past ones included. An error ends the sequence.
//
// Fluig API: GET /process-management/api/v2/user-replacements
func (s *Service) Replacements(ctx context.Context, opts ReplacementListOptions) iter.Seq2[Replacement, error] {
	return fluig.Pages[Replacement](ctx, s.client, "/process-management/api/v2/user-replacements", struct {
		ReplacementListOptions
		Expand []string `url:"expand"`
	}{opts, []string{"user", "replacedByUser"}})
}

// ReplacementTerms say when and for what a substitute acts. What is unset keeps
// its current value. A new replacement needs both days, and by default covers
// process tasks and not documents.
type ReplacementTerms struct {
	From      string `json:"from"` // YYYY-MM-DD
	To        string `json:"to"`
	Tasks     *bool  `json:"tasks"`
	Documents *bool  `json:"documents"`
}

// replacementRecord is a replacement as SOAP holds it.
type replacementRecord struct {
	User       string `xml:"colleagueId"`
	Substitute string `xml:"replacementId"`
	From       string `xml:"validationStartDate"`
	To         string `xml:"validationFinalDate"`
	Documents  bool   `xml:"viewGEDTasks"`
	Tasks      bool   `xml:"viewWorkflowTasks"`
}

func (r replacementRecord) terms() ReplacementTerms {
	return ReplacementTerms{r.From, r.To, &r.Tasks, &r.Documents}
}

func (r replacementRecord) with(terms ReplacementTerms) (replacementRecord, error) {
	r.From, r.To = cmp.Or(terms.From, r.From), cmp.Or(terms.To, r.To)
	r.Tasks, r.Documents = *cmp.Or(terms.Tasks, &r.Tasks), *cmp.Or(terms.Documents, &r.Documents)
	for _, day := range []string{r.From, r.To} {
		if _, err := time.Parse(time.DateOnly, day); err != nil {
			return r, fluig.Errorf(fluig.ErrInvalid, "a replacement needs its first and last day as YYYY-MM-DD, not %q", day)
		}
	}
	if r.To < r.From {
		return r, fluig.Errorf(fluig.ErrInvalid, "the replacement would end on %s, before it starts on %s", r.To, r.From)
	}
	return r, nil
}

// Replacement returns the terms on which substitute acts for user, or [fluig.ErrNotFound]. Both are logins.
//
// Fluig API: SOAP ECMColleagueReplacementService getReplacementsOfUser
func (s *Service) Replacement(ctx context.Context, user, substitute string) (ReplacementTerms, error) {
	record, err := s.existingReplacement(ctx, user, substitute)
	return record.terms(), err
}

func (s *Service) existingReplacement(ctx context.Context, user, substitute string) (replacementRecord, error) {
	record, exists, err := s.findReplacement(ctx, user, substitute)
	if err == nil && !exists {
		err = fluig.Errorf(fluig.ErrNotFound, "%s is not a substitute of %s", substitute, user)
	}
	return record, err
}

// SetReplacement makes substitute act for user, or changes the terms on which
// they already do. Both are logins. It returns the terms in force. One that
// is limited to some processes is [fluig.ErrConflict], as SOAP cannot keep that.
//
// Fluig API: SOAP ECMColleagueReplacementService createColleagueReplacement or updateColleagueReplacement
func (s *Service) SetReplacement(ctx context.Context, user, substitute string, terms ReplacementTerms) (ReplacementTerms, error) {
	current, exists, err := s.findReplacement(ctx, user, substitute)
	if err != nil {
		return terms, err
	}
	wanted, err := current.with(terms)
	if err != nil || exists && wanted == current {
		return wanted.terms(), err
	}
	company, err := s.client.Company(ctx)
	if err != nil {
		return terms, err
	}
	change := fluig.Change{Action: "create", Kind: fluig.KindReplacement, ID: user + "/" + substitute, Details: map[string]any{"terms": wanted.terms()}}
	if exists {
		change.Action, change.Details["previousTerms"] = "update", current.terms()
		if change.Warnings, err = s.checkRewrite(ctx, user, substitute); err != nil {
			return terms, err
		}
	}
	const midnight = "T00:00:00" // with no offset, the day stays the same in the server's zone
	record := soap.Group("colleagueReplacement",
		soap.Value("colleagueId", wanted.User), soap.Value("companyId", company), soap.Value("replacementId", wanted.Substitute),
		soap.Value("validationFinalDate", wanted.To+midnight), soap.Value("validationStartDate", wanted.From+midnight),
		soap.Value("viewGEDTasks", wanted.Documents), soap.Value("viewWorkflowTasks", wanted.Tasks))
	return wanted.terms(), s.writeReplacement(ctx, change, current, exists, soap.Auth(record), func(ctx context.Context) (bool, error) {
		stored, _, err := s.readReplacement(ctx, wanted.User, wanted.Substitute)
		return stored == wanted, err
	})
}

// checkRewrite protects the terms that only the portal can set. SOAP overwrites the whole record without them.
func (s *Service) checkRewrite(ctx context.Context, user, substitute string) (warnings []string, err error) {
	for r, err := range s.Replacements(ctx, ReplacementListOptions{user, substitute}) {
		switch {
		case err != nil && fluig.CodeOf(err) != fluig.ErrNotFound: // an older server lacks the route
			return nil, err
		case len(r.Processes) > 0:
			return nil, fluig.Errorf(fluig.ErrConflict, "%s acts for %s only in %s, and a change made by this client could extend that to every process",
				substitute, user, strings.Join(r.Processes, ", ")).WithHint("change it in the portal")
		case r.Reason != "":
			warnings = append(warnings, fmt.Sprintf("the server may drop the reason, %q", r.Reason))
		}
	}
	return warnings, nil
}

// DeleteReplacement ends a replacement and returns the terms that it had. Both users are logins.
//
// Fluig API: SOAP ECMColleagueReplacementService deleteColleagueReplacement
func (s *Service) DeleteReplacement(ctx context.Context, user, substitute string) (ReplacementTerms, error) {
	current, err := s.existingReplacement(ctx, user, substitute)
	if err != nil {
		return ReplacementTerms{}, err
	}
	change := fluig.Change{Action: "delete", Kind: fluig.KindReplacement, ID: user + "/" + substitute, Details: map[string]any{"previousTerms": current.terms()}}
	parts := soap.Auth(soap.Value("colleagueId", current.User), soap.Value("replacementId", current.Substitute))
	return current.terms(), s.writeReplacement(ctx, change, current, true, parts, func(ctx context.Context) (bool, error) {
		_, exists, err := s.readReplacement(ctx, current.User, current.Substitute)
		return !exists, err
	})
}

func (s *Service) callReplacements(ctx context.Context, call soap.Call, out any) error {
	service := soap.Service{Path: "/webdesk/ECMColleagueReplacementService", Namespace: "http://ws.foundation.ecm.technology.totvs.com/"}
	return service.Do(ctx, s.client, call, out)
}

func (s *Service) writeReplacement(ctx context.Context, change fluig.Change, before replacementRecord, existed bool, parts []soap.Part, applied check) error {
	err := s.client.ProposeIfUnchanged(ctx, change, func(ctx context.Context) (bool, error) {
		now, exists, err := s.readReplacement(ctx, before.User, before.Substitute)
		return exists == existed && (!exists || now == before), err
	})
	if err != nil {
		return err
	}
	var answer struct {
		Result string `xml:"result"`
	}
	err = s.callReplacements(ctx, soap.Call{Effect: fluig.Write, Operation: change.Action + "ColleagueReplacement", Parts: parts}, &answer)
	if reason, refused := strings.CutPrefix(strings.TrimSpace(answer.Result), "NOK"); refused {
		return fluig.Errorf(fluig.ErrRefused, "%s: %s", change, cmp.Or(servertext.Clean(reason), "the server refused"))
	}
	return fluig.Settle(ctx, change.String(), err, applied)
}

func (s *Service) findReplacement(ctx context.Context, user, substitute string) (replacementRecord, bool, error) {
	userCode, err := s.userCode(ctx, user)
	if err != nil {
		return replacementRecord{}, false, err
	}
	substituteCode, err := s.userCode(ctx, substitute)
	if err != nil {
		return replacementRecord{}, false, err
	}
	if userCode == substituteCode {
		return replacementRecord{}, false, fluig.Errorf(fluig.ErrInvalid, "%s cannot be their own substitute", user)
	}
	return s.readReplacement(ctx, userCode, substituteCode)
}

// readReplacement returns the defaults of a new replacement when there is none.
func (s *Service) readReplacement(ctx context.Context, user, substitute string) (replacementRecord, bool, error) {
	var answer struct {
		Items []replacementRecord `xml:"result>item"`
	}
	err := s.callReplacements(ctx, soap.Call{Effect: fluig.Read, Operation: "getReplacementsOfUser", Parts: soap.Auth(soap.Value("colleagueId", user))}, &answer)
	if err != nil && !soap.IsNullResult(err) {
		return replacementRecord{}, false, err
	}
	for _, record := range answer.Items {
		if record.Substitute == substitute {
			record.From, _, _ = strings.Cut(record.From, "T")
			record.To, _, _ = strings.Cut(record.To, "T")
			return record, true, nil
		}
	}
	return replacementRecord{User: user, Substitute: substitute, Tasks: true}, false, nil
}

// userCode uses a route that needs no administrator, as people set their own substitutes.
func (s *Service) userCode(ctx context.Context, login string) (string, error) {
	if err := required("the login", login); err != nil {
		return "", err
	}
	var answer struct{ Content struct{ UserCode string } }
	req := fluig.Request{Effect: fluig.Read, Path: "/portal/api/rest/wcmservice/rest/user/findUserByLogin", Query: url.Values{"login": {login}}}
	err := s.client.JSON(ctx, req, &answer)
	if err == nil && answer.Content.UserCode == "" {
		err = notFound(fluig.KindUser, login, nil)
	}
	return answer.Content.UserCode, err
}
