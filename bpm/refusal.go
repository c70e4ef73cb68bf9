package bpm

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// nameActor adds the caller to a refusal from the server, whose answer may depend on who acts.
func (s *Service) nameActor(ctx context.Context, err error) error {
	refusal, ok := errors.AsType[*fluig.Error](err)
	if _, isChoice := errors.AsType[*ChoiceError](err); !ok || isChoice || (refusal.Code != fluig.ErrRefused && refusal.Code != fluig.ErrForbidden) {
		return err
	}
	named := *refusal
	named.Message += " (sent as " + s.caller(ctx) + ")"
	return &named
}

func (s *Service) caller(ctx context.Context) string {
	me, _ := s.client.Identity(ctx) // it was cached before the write
	if me.Login == "" || me.Login == me.Code {
		return "user " + cmp.Or(me.Code, s.client.Config().User)
	}
	return fmt.Sprintf("user %s, code %s", me.Login, me.Code)
}

// failedWith reports a write that certainly did not happen, and whose error mentions text.
func failedWith(err error, text string) bool {
	failed, ok := errors.AsType[*fluig.Error](err)
	return ok && failed.Code != fluig.ErrUnknownOutcome && strings.Contains(failed.Message+failed.ServerCode, text)
}

// attachmentRule is a state's demand for a number of attachments.
type attachmentRule struct {
	State    int    `xml:"stateSequence"`
	Operator int    `xml:"operator"`
	Amount   int    `xml:"amount"`
	Name     string `xml:"name"`
	Message  string `xml:"message"`
}

func (r attachmentRule) String() string {
	words := map[int]string{1: "exactly", 2: "more than", 3: "at least", 4: "fewer than", 5: "at most"}
	text := "attachments"
	if words[r.Operator] != "" {
		text = fmt.Sprintf("%s %d attachment(s)", words[r.Operator], r.Amount)
	}
	if r.Name != "" {
		text += fmt.Sprintf(" named %q", r.Name)
	}
	if message := servertext.Clean(r.Message); message != "" {
		text += fmt.Sprintf(" (%q)", message)
	}
	return text
}

// explainAttachmentRules looks into a bare IllegalArgumentException, which is all that Fluig says when
// an attachment rule is broken. State 0 is the start, and version 0 is the one in use.
func (s *Service) explainAttachmentRules(ctx context.Context, err error, processID string, version, state int) error {
	if !failedWith(err, "IllegalArgumentException") {
		return err
	}
	attach := hint.Arg("attach FILE").InGo("SendOptions.Files")
	if version == 0 {
		versions, _ := s.Versions(ctx, processID)
		version = versions.InUse().Number
	}
	var model struct {
		Rules []attachmentRule `xml:"list>ProcessAttachmentRules"`
	}
	def, readErr := s.Export(ctx, processID, version)
	if readErr != nil || xml.Unmarshal(def.Bytes(), &model) != nil { // not every user may export a process
		return fluig.Errorf(fluig.CodeOf(err), "%w", err).WithHint("Fluig answers this way when a required attachment is missing; add one with %s", attach)
	}
	if start := slices.IndexFunc(def.States, func(s processxml.State) bool { return s.Kind == processxml.KindStart }); state == 0 && start >= 0 {
		state = def.States[start].Sequence
	}
	rules := slices.DeleteFunc(model.Rules, func(r attachmentRule) bool { return r.State != state })
	if len(rules) == 0 {
		return err
	}
	return fluig.Errorf(fluig.ErrRefused, "state %s requires %s, and the server refused: %s", wayTo(def, state).State, joinText(rules, " and "), err.Error()).
		WithHint("add files with %s", attach)
}

// explainNullFields looks into a TypeError on a start: a field that is not sent reaches the form's scripts as null.
func (s *Service) explainNullFields(ctx context.Context, err error, processID string, sent map[string]string) error {
	failed, _ := errors.AsType[*fluig.Error](err)
	if !failedWith(err, "TypeError") {
		return err
	}
	const advice = "a field that is not sent reaches the form's scripts as null; send the missing fields empty, with %s"
	field := hint.Arg("field NAME=").InGo("SendOptions.Fields")
	versions, _ := s.Versions(ctx, processID) // these two reads only improve the hint
	names, _ := form.New(s.client).Fields(ctx, versions.InUse().FormID)
	names = slices.DeleteFunc(names, func(name string) bool { _, given := sent[name]; return given })
	if len(names) == 0 {
		return failed.WithHint(advice, field)
	}
	return failed.WithHint(advice+". Not sent: %s", field, strings.Join(names, ", "))
}
