package op

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
)

// PlanToken names both the member of a dry run's result and the argument that takes it back.
// A write that is given the token stops with CONFLICT unless its dry run is still the same.
const PlanToken = "planToken"

// token stands for all that a dry run showed. It is no secret, and confirms nothing.
func (p *pass) token(plan any) string {
	facts := []any{p.Op.Tool, p.call.Env, plan, Describe(plan)}
	if change, ok := plan.(Plan); ok { // a diff leaves out the lines that stay
		facts = append(facts, change.Before, change.After)
	}
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(facts) // a result that cannot be encoded fails when it is delivered
	return hex.EncodeToString(sum.Sum(nil)[:10])
}

// dryRun is [pass.preview] with the token of its result.
func (p *pass) dryRun(ctx context.Context) (any, error) {
	plan, err := p.preview(ctx)
	if err != nil || isStream(plan) {
		return plan, err
	}
	token := p.token(plan)
	extended, ok := plan.(Extended)
	if !ok {
		extended = Extended{plan, map[string]any{}}
	}
	extended.Members[PlanToken] = token
	return extended, nil
}

// checkToken binds a write to the dry run that the caller saw in an earlier call.
func (p *pass) checkToken(ctx context.Context) error {
	token, given := p.args[PlanToken].(string)
	switch {
	case !given:
		return nil
	case !p.writes:
		return invalid("this call changes nothing, so it takes no plan token")
	}
	return p.checkUnchanged(ctx, token)
}

// approve asks a person, whose yes holds only for the change that they saw.
func (p *pass) approve(ctx context.Context) error {
	plan, err := p.preview(ctx)
	if err != nil {
		return err
	}
	// Under AlwaysAsk the yes is already in, and Approve has compared this plan with the one shown.
	if err := p.Approve(ctx, p.call.Env, plan); err != nil || p.AlwaysAsk {
		return err
	}
	return p.checkUnchanged(ctx, p.token(plan))
}

func (p *pass) checkUnchanged(ctx context.Context, token string) error {
	const changed = "nothing was changed, because the server, a file or an argument is not as it was in the dry run"
	const next = "repeat the dry run to see what it would do now"
	plan, err := p.preview(ctx)
	switch {
	case slices.Contains([]fluig.Code{fluig.ErrRefused, fluig.ErrNotFound, fluig.ErrForbidden, fluig.ErrInvalid}, fluig.CodeOf(err)):
		return fluig.Errorf(fluig.ErrConflict, changed+": %w", err).WithHint(next) // that dry run had passed
	case err == nil && p.token(plan) != token:
		return fluig.Errorf(fluig.ErrConflict, changed).WithHint(next)
	}
	return err
}
