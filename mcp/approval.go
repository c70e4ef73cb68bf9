package mcp

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
)

const (
	approvalLifetime = 15 * time.Minute
	maxQuestionSize  = 20_000
	questionID       = "approval"
	answerField      = "confirm"

	// errAsked marks, in the audit log, the half of a call that ended in the question.
	errAsked fluig.Code = "HUMAN_ASKED"
)

// approval is the human gate of one call. The call comes twice: first it ends
// in a question with a signed ticket, then the client repeats it with the
// answer. The ticket holds for the same tool, arguments and dry run, once.
type approval struct {
	call  *sdk.CallToolRequest
	key   []byte
	spent *spentApprovals

	question *sdk.CallToolResult
}

func canAsk(call *sdk.CallToolRequest) bool {
	can := call.ClientCapabilities()
	return can != nil && can.Elicitation != nil && (can.Elicitation.Form != nil || can.Elicitation.URL == nil)
}

func (g *approval) decide(_ context.Context, env string, plan any) error {
	shown := op.Describe(plan)
	answer, answered := g.call.Params.InputResponses[questionID].(*sdk.ElicitResult)
	if !answered {
		g.ask(env, shown)
		return errAsked
	}
	if answer == nil || answer.Action != "accept" || answer.Content[answerField] != true {
		return fluig.Errorf(op.ErrUnconfirmed, "the person did not approve, so nothing was changed").WithHint("do not try again unless they ask")
	}
	ticket := g.call.Params.RequestState
	stamp, signature, _ := strings.Cut(ticket, ".")
	if !hmac.Equal([]byte(signature), []byte(g.sign(stamp, shown))) {
		return fluig.Errorf(op.ErrUnconfirmed, "the approval was for other arguments, or the server changed after the person saw the dry run").
			WithHint("call again, to ask anew")
	}
	seconds, _, _ := strings.Cut(stamp, "-")
	expiry, _ := strconv.ParseInt(seconds, 10, 64) // it is ours, as it is signed
	if !g.spent.use(ticket, time.Unix(expiry, 0)) {
		return fluig.Errorf(op.ErrUnconfirmed, "the approval has expired or was already used").WithHint("call again, to ask anew")
	}
	return nil
}

func (g *approval) ask(env, shown string) {
	stamp := fmt.Sprintf("%d-%s", time.Now().Add(approvalLifetime).Unix(), rand.Text())
	text := []rune(output.Clean(shown))
	if rest := len(text) - maxQuestionSize; rest > 0 {
		text = append(text[:maxQuestionSize], []rune(fmt.Sprintf("\n\n%d more characters of this change are NOT shown.", rest))...)
	}
	g.question = &sdk.CallToolResult{
		RequestState: stamp + "." + g.sign(stamp, shown),
		InputRequests: sdk.InputRequestMap{questionID: &sdk.ElicitParams{
			Mode:    "form",
			Message: fmt.Sprintf("An agent wants to run %s on %s, which is PRODUCTION.\n\n%s", g.call.Params.Name, env, string(text)),
			RequestedSchema: &jsonschema.Schema{Type: "object", Required: []string{answerField},
				Properties: map[string]*jsonschema.Schema{answerField: {Type: "boolean", Title: "Make this change on " + env}}},
		}},
	}
}

func (g *approval) sign(stamp, shown string) string {
	args, _ := op.ParseArgs(g.call.Params.Arguments) // the pipeline has; parsing makes the key order irrelevant
	mac := hmac.New(sha256.New, g.key)
	_ = json.NewEncoder(mac).Encode([]any{stamp, g.call.Params.Name, args, shown})
	return hex.EncodeToString(mac.Sum(nil))
}

// spentApprovals remembers used tickets until they expire.
type spentApprovals struct {
	mu      sync.Mutex
	tickets map[string]time.Time
}

func (s *spentApprovals) use(ticket string, expiry time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(s.tickets, func(_ string, expiry time.Time) bool { return now.After(expiry) })
	if _, used := s.tickets[ticket]; used || now.After(expiry) {
		return false
	}
	if s.tickets == nil {
		s.tickets = map[string]time.Time{}
	}
	s.tickets[ticket] = expiry
	return true
}
