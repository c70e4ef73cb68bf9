package fluig

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/go-fluig/go-fluig/internal/base/command"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/state"
)

const (
	// How long an accepted password may be sent concurrently before one call proves it again.
	proofLifetime = time.Minute
	// A password that was never accepted is held for holdTime after this many logins with no clear answer.
	maxUnanswered = 2
	holdTime      = 15 * time.Minute
)

var resetHint = hint.Format("fix the credential, or allow one more attempt with %s", hint.Command("session reset").InGo("Client.ResetSession"))

// verdict is what one attempt showed about a credential.
type verdict int

const (
	unanswered verdict = iota // the server may have counted it as a failure
	notChecked                // it did not reach the server's login
	accepted
	refused
)

// verdictOf judges an exchange that gave no answer.
func verdictOf(err error) verdict {
	if neverLeft(err) || CodeOf(err) == ErrInvalid {
		return notChecked
	}
	return unanswered
}

// lockout keeps failed logins from locking one user's account. Processes share it through files.
type lockout struct {
	path     string
	provenAt atomic.Int64
}

func (l *lockout) lock(ctx context.Context) (unlock func(), err error) {
	unlock, err = state.Lock(ctx, l.path)
	return unlock, stateError(err)
}

func (l *lockout) proven() bool { return time.Since(time.Unix(0, l.provenAt.Load())) < proofLifetime }

// guard runs send, which puts the credential in a request. Until the credential is proven, one call goes
// at a time. isLogin is false for a request that also has a session, which the same credential opened.
func (l *lockout) guard(ctx context.Context, credential string, isLogin bool, send func() (verdict, error)) error {
	if !l.proven() || l.isRefused(credential) {
		unlock, err := l.lock(ctx)
		if err != nil {
			return err
		}
		if !l.proven() || l.isRefused(credential) {
			defer unlock()
			return l.try(ctx, credential, isLogin, send)
		}
		unlock()
	}
	result, why := send()
	if result != refused {
		return why
	}
	if unlock, err := l.lock(context.WithoutCancel(ctx)); err == nil {
		defer unlock()
	}
	history, err := l.load(credential)
	if err == nil {
		err = history.settle(refused)
	}
	return l.refusal(why, err)
}

// isRefused is also true when the record cannot be read.
func (l *lockout) isRefused(credential string) bool {
	refusals, err := l.refusals()
	return err != nil || !refusedAt(refusals, credential).IsZero()
}

// try runs send if the credential may be sent, and records its verdict. The caller holds the lock.
func (l *lockout) try(ctx context.Context, credential string, isLogin bool, send func() (verdict, error)) error {
	history, err := l.load(credential)
	if err != nil {
		return err
	}
	// Without this exception, one lost SOAP answer would forbid the read that shows what it did.
	trusted := !isLogin && history.refusedAt.IsZero() && (history.Accepted || credential == "")
	if !trusted {
		if err := history.begin(command.Start(ctx)); err != nil {
			return err
		}
	}
	result, why := send()
	if !trusted || result == refused {
		err = history.settle(result)
	}
	switch result {
	case refused:
		return l.refusal(why, err)
	case accepted:
		l.provenAt.Store(time.Now().UnixNano())
	case unanswered, notChecked:
	}
	return why // if the verdict was not stored, the attempt counts as unanswered
}

// refusal adds the next step to why. notStored is the failure to record it, if any.
func (l *lockout) refusal(why, notStored error) error {
	l.provenAt.Store(0)
	if notStored != nil {
		return Errorf(ErrAuth, "%w; the refusal could not be stored (%s)", why, notStored.Error()).
			WithHint("do not try again before fixing the credential")
	}
	if failed, ok := errors.AsType[*Error](why); ok {
		return failed.WithHint("%s", resetHint)
	}
	return why
}

// reset waits for a login in flight, and runs also before another can start.
func (l *lockout) reset(ctx context.Context, once bool, also func() error) error {
	unlock, err := l.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	l.provenAt.Store(0)
	if once {
		return cmp.Or(l.allowRetry(), also())
	}
	return cmp.Or(l.forget(), also())
}

// GuardLogin puts under the lockout rule a login that the server makes to another
// system, with a credential of its own that name stands for. Once send has returned
// refused, later calls with that name fail with [ErrLoginBlocked] until [Client.ResetSession].
// Any other failure is send's err. One that leaves the login with no clear answer,
// such as a timeout, is remembered as it is for a password.
func (c *Client) GuardLogin(ctx context.Context, name string, send func() (refused bool, err error)) error {
	var failure error
	err := c.relayed.guard(ctx, name, true, func() (verdict, error) {
		wasRefused, err := send()
		if wasRefused {
			return refused, Errorf(ErrAuth, "%s was refused", name)
		}
		if failure = err; err == nil {
			return accepted, nil
		}
		for _, code := range []Code{ErrUnknownOutcome, ErrServer, ErrUnavailable, ErrNetwork, ErrTimeout, ErrCanceled} {
			if CodeOf(err) == code {
				return verdictOf(err), nil
			}
		}
		return notChecked, nil
	})
	if CodeOf(err) == ErrLoginBlocked {
		err = Errorf(ErrLoginBlocked, "%s: %w", name, err).WithHint("%s", hint.Of(err))
	}
	return cmp.Or(failure, c.inEnv(err))
}
