package fluig

import (
	"context"
	"errors"
	"time"

	"github.com/go-fluig/go-fluig/internal/base/reread"
)

// How long a read-back may take after the caller's own time ran out.
const settleGrace = 15 * time.Second

const lookFirst = "look at the server before sending it again"

// Settle decides the outcome of a write by reading back. sendErr is what
// sending it returned, and applied reports whether the server shows the change.
// what names the write, as in "saving dataset ds_x". The result is one of:
//
//   - nil, if the server shows the change;
//   - sendErr, if the write was refused or never left;
//   - [ErrNotDone] or [ErrServer], if Fluig itself answered and does not show the change;
//   - [ErrUnknownOutcome] in every other case.
//
// Without an answer from Fluig the write may still be running, so applied is
// called again and again for five seconds.
func Settle(ctx context.Context, what string, sendErr error, applied func(context.Context) (bool, error)) error {
	if sendErr != nil && CodeOf(sendErr) != ErrUnknownOutcome {
		return sendErr
	}
	readCtx := ctx
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		readCtx, cancel = context.WithTimeout(context.WithoutCancel(ctx), settleGrace)
		defer cancel()
	}
	var (
		done    bool
		readErr error
		crash   = crashBehind(sendErr)
	)
	reread.Until(ctx, func() bool {
		done, readErr = applied(readCtx)
		if code := CodeOf(readErr); code != "" && !code.isTransient() {
			return true
		}
		return sendErr == nil || crash != nil || done && readErr == nil
	})
	switch {
	case readErr != nil && sendErr == nil:
		return Errorf(ErrUnknownOutcome, "%s: the server accepted it, but reading back failed: %s", what, readErr.Error()).WithHint(lookFirst)
	case readErr != nil:
		return Errorf(ErrUnknownOutcome, "%s: %w; reading back could not tell: %s", what, sendErr, readErr.Error()).WithHint(lookFirst)
	case done:
		return nil
	case sendErr == nil:
		return Errorf(ErrNotDone, "%s: the server accepted it, but reading back does not show the change", what)
	case crash != nil:
		return crash
	}
	return Errorf(ErrUnknownOutcome, "%s: %w; it does not show yet, but the server may still be working on it", what, sendErr).WithHint(lookFirst)
}

// crashBehind returns Fluig's own report of a crash, if that is why an outcome is unknown.
// A crash can come after the commit, but it shows that Fluig has stopped working on the write.
func crashBehind(err error) *Error {
	unknown, ok := errors.AsType[*Error](err)
	if !ok {
		return nil
	}
	cause, ok := errors.AsType[*Error](unknown.Err)
	if !ok || cause.Code != ErrServer {
		return nil //nolint:nilerr // nil says that there was no crash
	}
	crash := *cause
	crash.Env = unknown.Env
	return &crash
}

// doubt marks a failure after which a write may still have happened.
func (r Request) doubt(cause *Error) *Error {
	if r.Effect != Write {
		return cause
	}
	return Errorf(ErrUnknownOutcome, "the write was sent, but its outcome is unknown: %w", cause).WithHint(lookFirst)
}
