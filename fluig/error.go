package fluig

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// Code classifies a failure. Values are stable and work with [errors.Is].
type Code string

// Failures found before anything is sent.
const (
	ErrInvalid     Code = "INVALID_INPUT"  // an argument or file is wrong
	ErrConfig      Code = "INVALID_CONFIG" // a setting is missing or wrong
	ErrReadOnly    Code = "READ_ONLY"      // a read-only client was asked to write
	ErrUnsupported Code = "UNSUPPORTED"    // this server or credential cannot do it
)

// Failures to log in.
const (
	ErrAuth         Code = "AUTH_FAILED"   // the credential was refused or could not be obtained
	ErrLoginBlocked Code = "LOGIN_BLOCKED" // an earlier login was refused or got no clear answer, so no other was tried
)

// Refusals.
const (
	ErrNotFound  Code = "NOT_FOUND" // the thing named does not exist
	ErrForbidden Code = "FORBIDDEN" // the user lacks a permission
	ErrRefused   Code = "REFUSED"   // a business rule said no; the message is the server's
	ErrConflict  Code = "CONFLICT"  // going on would lose someone's work
)

// Failures of the server or of the network.
const (
	ErrServer      Code = "SERVER_ERROR"     // the server crashed on the request
	ErrUnavailable Code = "UNAVAILABLE"      // 429, 502, 503 or 504
	ErrNetwork     Code = "NETWORK"          // no connection, or a broken one
	ErrTimeout     Code = "TIMEOUT"          // no answer in time
	ErrCanceled    Code = "CANCELED"         // the caller gave up
	ErrBlocked     Code = "BLOCKED"          // a web filter answered instead of Fluig
	ErrWebPage     Code = "WEB_PAGE"         // a web page came where data was expected
	ErrBadAnswer   Code = "BAD_ANSWER"       // the answer is malformed or has an unexpected shape
	ErrTooLarge    Code = "ANSWER_TOO_LARGE" // the answer is past [MaxAnswerSize]
)

// Outcomes of a write that neither succeeded nor was refused.
const (
	ErrNotDone        Code = "NOT_DONE"        // Fluig answered, and reading back shows that it did not happen
	ErrPartial        Code = "PARTLY_DONE"     // some of it happened; the message says which part
	ErrUnknownOutcome Code = "OUTCOME_UNKNOWN" // it may have happened; look before repeating it
)

func (c Code) Error() string { return string(c) }

// isTransient reports a failure that programs usually answer by trying again.
func (c Code) isTransient() bool {
	return c == ErrNetwork || c == ErrTimeout || c == ErrUnavailable || c == ErrServer || c == ErrBlocked || c == ErrWebPage || c == ErrBadAnswer
}

// Error describes a failed or refused operation. It holds no secret.
type Error struct {
	Code       Code
	Env        string // environment the call was meant for, when known
	Message    string // what happened, keeping Fluig's own words
	Hint       string // next step, naming options as Go does
	Status     int    // HTTP status, when there was an answer
	ServerCode string // Fluig's own code, often a Java exception name
	Err        error  // cause, if any

	body []byte
	next hint.Text // Hint, before its names were spelled for Go
}

// Errorf returns an [Error] with a formatted message. %w records the cause.
func Errorf(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	e := &Error{Code: code, Message: err.Error(), Err: errors.Unwrap(err)}
	if cause, ok := errors.AsType[*Error](e.Err); ok && code == ErrUnknownOutcome { // Unwrap will not lead to it
		e.Status, e.ServerCode, e.body = StatusOf(cause), cause.ServerCode, cause.body
		if cause.Code == ErrUnknownOutcome {
			e.Err = cause.Err
		}
	}
	return e
}

// WithHint sets the next step and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.next = hint.Format(format, args...)
	e.Hint = e.next.Error()
	return e
}

// As lets the fluig command show the hint with its own names for options. Programs read Hint.
func (e *Error) As(target any) bool {
	text, ok := target.(*hint.Text)
	if !ok || e.Hint == "" {
		return false
	}
	if *text = e.next; text.Error() != e.Hint { // Hint was set directly
		*text = hint.Format("%s", e.Hint)
	}
	return true
}

// Body returns the start of the answer that caused the error, if there was one.
func (e *Error) Body() []byte { return e.body }

func (e *Error) Error() string { return e.Message }

// Is reports whether target is the error's [Code].
func (e *Error) Is(target error) bool { return target == e.Code }

// Unwrap returns Err, except where that would make a retry loop send a write
// again: an unknown outcome matches no other error, and a write that was partly
// done does not match the network or server failure that stopped it.
func (e *Error) Unwrap() error {
	if e.Code == ErrUnknownOutcome || e.Code == ErrPartial && CodeOf(e.Err).isTransient() {
		return nil
	}
	return e.Err
}

// CodeOf returns the code of the outermost [Error] in err's chain.
// An error from elsewhere gives "".
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return ErrTimeout
	case errors.Is(err, context.Canceled):
		return ErrCanceled
	}
	code, _ := errors.AsType[Code](err)
	return code
}

// StatusOf returns the HTTP status behind err, or 0 if there was no answer.
func StatusOf(err error) int {
	e, ok := errors.AsType[*Error](err)
	switch {
	case !ok:
		return 0
	case e.Status != 0:
		return e.Status
	}
	return StatusOf(e.Err)
}
