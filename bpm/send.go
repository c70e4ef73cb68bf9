package bpm

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// SendOptions is what a start and a move have in common. The zero value sends
// the request to its only next state, and does not change its form.
type SendOptions struct {
	// To is the next state. Before a gateway, it is the gateway.
	To int
	// Assignees are user codes, logins or [Me], needed when the next state has several candidates.
	Assignees []string
	Comment   string
	// Fields are the form fields to set. A cell of child row N has the key field___N.
	// They are first checked against the form: see [github.com/go-fluig/go-fluig/ged/form.Service.CheckCells].
	Fields map[string]string
	// Unchecked sends Fields without that check.
	Unchecked bool
	Files     []File
	// SaveOnly saves the form and files, and leaves the request where it is.
	SaveOnly bool
	// SubprocessTo is the next state inside a subprocess that this step starts.
	SubprocessTo int
	// SOAP sends by SOAP even where REST would do. Files, SaveOnly and several Assignees imply it.
	SOAP bool
}

func (o SendOptions) bySOAP() bool {
	return o.SOAP || o.SaveOnly || len(o.Files) > 0 || len(o.Assignees) > 1
}

// prepare checks the options and turns the assignees into user codes.
func (s *Service) prepare(ctx context.Context, o SendOptions) (SendOptions, error) {
	if _, unnamed := o.Fields[""]; unnamed {
		return o, fluig.Errorf(fluig.ErrInvalid, "a form field has no name")
	}
	for _, name := range slices.Sorted(maps.Keys(o.Fields)) {
		// JSON carries a control character, but SOAP could then never read the card again.
		if bad := servertext.NotXML(o.Fields[name]); bad != "" {
			return o, fluig.Errorf(fluig.ErrInvalid, "field %q holds %s; Fluig cannot take that", name, bad).WithHint("remove that character")
		}
	}
	if o.To < 0 {
		return o, fluig.Errorf(fluig.ErrInvalid, "%d is not a state number", o.To)
	}
	if o.SubprocessTo != 0 && o.bySOAP() {
		return o, fluig.Errorf(fluig.ErrInvalid, "a subprocess state cannot go with attachments, several assignees, save-only or SOAP")
	}
	o.Assignees = slices.DeleteFunc(slices.Clone(o.Assignees), func(code string) bool { return code == "" })
	if o.SaveOnly && len(o.Assignees) > 0 {
		return o, fluig.Errorf(fluig.ErrInvalid, "a save leaves the task where it is, so it takes no assignee").WithHint("leave out %s", assigneeOption())
	}
	for i := range o.Assignees {
		if _, err := s.toCodes(ctx, &o.Assignees[i]); err != nil {
			return o, err
		}
		if err := s.ownCode(ctx, &o.Assignees[i]); err != nil {
			return o, err
		}
	}
	return o, checkFiles(o.Files)
}

func (o SendOptions) change(action, kind, id string) fluig.Change {
	details := map[string]any{}
	if o.To != 0 {
		details["to"] = o.To
	}
	if o.SaveOnly {
		details["saveOnly"] = true
	}
	for key, text := range map[string]string{"assignees": joinText(o.Assignees, ", "), "comment": o.Comment, "attachments": joinText(o.Files, ", ")} {
		if text != "" {
			details[key] = text
		}
	}
	return fluig.Change{Action: action, Kind: kind, ID: id, Details: details}
}

// Outcome is where a start, move, take or cancellation left a request.
type Outcome struct {
	ID        int           `json:"processInstanceId"`
	ProcessID string        `json:"processId"`
	Status    RequestStatus `json:"status,omitempty"` // empty if a new request could not be read back
	Steps     []Step        `json:"currentSteps"`
	// Recovered means that the answer was lost, and reading back showed the write done.
	Recovered bool     `json:"recovered,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

func (r Request) outcome(sendErr error) Outcome {
	outcome := Outcome{ID: r.ID, ProcessID: r.ProcessID, Status: r.Status, Steps: r.Steps, Recovered: sendErr != nil}
	if unknown, ok := errors.AsType[*fluig.Error](sendErr); ok && errors.Is(unknown.Err, fluig.ErrServer) {
		outcome.Warnings = []string{"it was done, but the server reported a failure: " + unknown.Err.Error()}
	}
	return outcome
}

// ChoiceError is the cause of a refusal to start or move until an assignee is chosen.
type ChoiceError struct {
	State      StateRef
	Candidates []User
}

func (e *ChoiceError) Error() string {
	return "state " + e.State.String() + " needs an assignee, one of: " + joinText(e.Candidates, ", ")
}

type sendBody struct {
	Movement     int               `json:"movementSequence,omitempty"`
	Holder       string            `json:"assignee,omitempty"`
	To           int               `json:"targetState,omitempty"`
	Assignee     string            `json:"targetAssignee,omitempty"`
	SubprocessTo int               `json:"subProcessTargetState,omitempty"`
	Comment      string            `json:"comment,omitempty"`
	AsManager    bool              `json:"asManager,omitempty"`
	Fields       map[string]string `json:"formFields,omitempty"`
}

func (o SendOptions) body(card map[string]string) sendBody {
	return sendBody{To: o.To, Assignee: strings.Join(o.Assignees, ""), SubprocessTo: o.SubprocessTo, Comment: o.Comment, Fields: card}
}

type sendAnswer struct {
	ProcessInstanceID       int
	NextState               int
	NextStateName           string
	PossibleAssignees       []User
	ToShowPossibleAssignees bool
}

func (a sendAnswer) choice() error {
	choice := &ChoiceError{StateRef{Sequence: a.NextState, Name: a.NextStateName}, a.PossibleAssignees}
	return fluig.Errorf(fluig.ErrRefused, "nothing was sent: %w", choice).WithHint("repeat the call with one of these codes as %s", assigneeOption())
}

func (s *Service) sendREST(ctx context.Context, path string, body sendBody) (answer sendAnswer, err error) {
	err = s.client.JSON(ctx, fluig.Request{Effect: fluig.Write, Method: http.MethodPost, Path: path, JSON: body}, &answer)
	if failed, ok := errors.AsType[*fluig.Error](err); ok && failed.Status == http.StatusPreconditionFailed {
		if json.Unmarshal(failed.Body(), &answer) == nil && (len(answer.PossibleAssignees) > 0 || answer.ToShowPossibleAssignees) {
			return sendAnswer{}, answer.choice()
		}
	}
	return answer, err
}

// soapParts are the parts that startProcess and saveAndSendTask share, in their order.
func (o SendOptions) soapParts(user, files soap.Part, card map[string]string, asManager bool) []soap.Part {
	return []soap.Part{
		soap.Value("choosedState", o.To), soap.List("colleagueIds", o.Assignees...), soap.Value("comments", o.Comment), user,
		soap.Value("completeTask", !o.SaveOnly), files, pairsPart("cardData", card), soap.Group("appointment"), soap.Value("managerMode", asManager),
	}
}

func (s *Service) sendSOAP(ctx context.Context, operation string, parts ...soap.Part) (sendAnswer, error) {
	var answer struct {
		Pairs pairs `xml:"result>item"`
	}
	if err := s.engine(ctx, fluig.Write, operation, &answer, parts...); err != nil {
		return sendAnswer{}, err
	}
	values := answer.Pairs.values()
	if len(values) == 0 {
		return sendAnswer{}, fluig.Errorf(fluig.ErrUnknownOutcome, "the answer to %s is empty", operation)
	}
	number, _ := strconv.Atoi(values["iProcess"]) // only a start has one, and checks it
	return sendAnswer{ProcessInstanceID: number}, refusalIn(values)
}

// sendForOK calls an operation that answers OK, or else the reason why not.
func (s *Service) sendForOK(ctx context.Context, operation string, parts ...soap.Part) error {
	var answer struct {
		Result string `xml:"result"`
	}
	switch err := s.engine(ctx, fluig.Write, operation, &answer, parts...); {
	case err != nil:
		return err
	case strings.TrimSpace(answer.Result) == "":
		return fluig.Errorf(fluig.ErrUnknownOutcome, "the answer to %s is empty", operation)
	case strings.TrimSpace(answer.Result) != "OK":
		return fluig.Errorf(fluig.ErrRefused, "%s", servertext.Clean(answer.Result))
	}
	return nil
}

// settle reads the request back to learn whether a write happened.
func (s *Service) settle(ctx context.Context, verb string, id int, sendErr error, done func(snapshot) bool) (after snapshot, err error) {
	err = fluig.Settle(ctx, verb+" request "+strconv.Itoa(id), sendErr, func(ctx context.Context) (bool, error) {
		var err error
		after, err = s.snapshot(ctx, id)
		return err == nil && done(after), err
	})
	return after, s.nameActor(ctx, err)
}
