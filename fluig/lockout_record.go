package fluig

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/internal/base/state"
)

// Refusals and attempts are in two files, so that an older release on the same machine still reads the refusals.
const (
	lockoutFormat  = 1
	attemptsFormat = 1
	timeLayout     = time.DateTime + " MST"
)

type refusal struct {
	Credential tag       `json:"credential"`
	At         time.Time `json:"at"`
}

// attempts is the content of the second file.
type attempts struct {
	Credentials []attempt `json:"credentials"`
	// RetryAllowedAt is when [Client.ResetSessionOnce] was last called.
	RetryAllowedAt time.Time `json:"retryAllowedAt,omitzero"`
}

// attempt is what the logins with one credential have shown, besides a refusal.
type attempt struct {
	Credential tag       `json:"credential"`
	At         time.Time `json:"at"`
	Unanswered int       `json:"unanswered,omitempty"` // the latest logins, in a row
	Accepted   bool      `json:"accepted,omitempty"`   // and not refused since
	Retried    bool      `json:"retried,omitempty"`    // it has used the retry of ResetSessionOnce
}

// tag tells whether a credential has changed. It keeps 16 bits of a salted
// hash: countless passwords share each value, so none can be recovered from it.
type tag struct {
	Salt string `json:"salt"`
	Sum  string `json:"sum"`
}

// tag uses one salt for the account. With a new salt each time, every stored tag would reveal 16 more bits.
func (l *lockout) tag(credential string) tag { return tagWith(filepath.Base(l.path), credential) }

func tagWith(salt, credential string) tag {
	mac := hmac.New(sha256.New, []byte(salt))
	mac.Write([]byte(credential))
	return tag{salt, hex.EncodeToString(mac.Sum(nil)[:2])}
}

func (t tag) matches(credential string) bool { return t == tagWith(t.Salt, credential) }

// fileKey names a state file. Directory logins ignore case, so it does too.
func fileKey(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(strings.Join(parts, "\x00"))))
	return hex.EncodeToString(sum[:12])
}

func (l *lockout) attemptsPath() string { return l.path + ".attempts" }

func (l *lockout) refusals() ([]refusal, error) { return state.Load[[]refusal](l.path, lockoutFormat) }

func (l *lockout) attempts() (attempts, error) {
	return state.Load[attempts](l.attemptsPath(), attemptsFormat)
}

func refusedAt(refusals []refusal, credential string) (latest time.Time) {
	for _, r := range refusals {
		if r.Credential.matches(credential) {
			latest = r.At
		}
	}
	return latest
}

// loginHistory is all that is stored about one credential. Its user holds the lock.
type loginHistory struct {
	attempt
	refusedAt time.Time // zero if it was not refused

	lockout  *lockout
	refusals []refusal // of other credentials
	others   attempts
	loaded   attempt
}

func (l *lockout) load(credential string) (*loginHistory, error) {
	refusals, refusalsErr := l.refusals()
	all, attemptsErr := l.attempts()
	if err := errors.Join(refusalsErr, attemptsErr); err != nil {
		return nil, Errorf(ErrLoginBlocked, "no login was tried, as the record of earlier ones is unreadable: %w", err).WithHint("%s", resetHint)
	}
	h := &loginHistory{attempt: attempt{Credential: l.tag(credential)}, refusedAt: refusedAt(refusals, credential), lockout: l}
	if i := slices.IndexFunc(all.Credentials, func(a attempt) bool { return a.Credential.matches(credential) }); i >= 0 {
		h.attempt = all.Credentials[i]
		all.Credentials = slices.Delete(all.Credentials, i, i+1)
	}
	h.loaded, h.others = h.attempt, all
	h.refusals = slices.DeleteFunc(refusals, func(r refusal) bool { return r.Credential.matches(credential) })
	return h, nil
}

func (h *loginHistory) save() error {
	all := h.others
	all.Credentials = append(slices.Clone(all.Credentials), h.attempt)
	return state.Save(h.lockout.attemptsPath(), attemptsFormat, all)
}

// begin stores the attempt as unanswered before it is sent, so that it counts even if the process is killed.
func (h *loginHistory) begin(commandStart time.Time) error {
	if blocked := h.blocked(); blocked != nil {
		switch allowed := h.others.RetryAllowedAt; {
		case h.Retried:
			return blocked.WithHint("its one retry is used; the user must fix the credential, or run `fluig session reset` in a terminal")
		case !allowed.After(h.refusedAt) || !allowed.After(h.At):
			return blocked
		}
		h.Retried = true
	} else if h.Unanswered > 0 && h.At.After(commandStart) && !h.At.After(time.Now()) {
		return Errorf(ErrLoginBlocked, "a login got no clear answer, so this command did not send the credential again: each attempt may count as a failed login").
			WithHint("run it again when the server answers")
	}
	h.At, h.Unanswered = time.Now(), h.Unanswered+1
	return stateError(h.save())
}

func (h *loginHistory) blocked() *Error {
	switch until := h.At.Add(holdTime); {
	case !h.refusedAt.IsZero():
		return Errorf(ErrLoginBlocked, "this credential failed at %s and was not tried again, so that the account does not get locked",
			h.refusedAt.Format(timeLayout)).WithHint("%s", resetHint)
	case !h.Accepted && h.Unanswered >= maxUnanswered && time.Now().Before(until):
		return Errorf(ErrLoginBlocked, "the last %d logins got no clear answer, and this credential was never accepted; it is not sent again until %s, so that the account does not get locked",
			h.Unanswered, until.Format(timeLayout)).WithHint("wait, %s", resetHint)
	}
	return nil
}

// settle stores the verdict of the attempt.
func (h *loginHistory) settle(result verdict) error {
	var err error
	switch result {
	case unanswered:
		h.At = time.Now()
	case notChecked:
		h.attempt = h.loaded
	case accepted:
		h.Unanswered, h.Accepted, h.Retried = 0, true, false
		if !h.refusedAt.IsZero() {
			err = state.Save(h.lockout.path, lockoutFormat, h.refusals)
		}
	case refused:
		h.Unanswered, h.Accepted = 0, false
		err = state.Save(h.lockout.path, lockoutFormat, append(h.refusals, refusal{h.Credential, time.Now()}))
	}
	if err != nil {
		return err
	}
	return h.save()
}

// forget lifts every refusal and hold. The caller holds the lock.
func (l *lockout) forget() error {
	all, err := l.attempts()
	if err != nil || len(all.Credentials) == 0 {
		return cmp.Or(removeIfPresent(l.attemptsPath()), removeIfPresent(l.path))
	}
	for i, a := range all.Credentials {
		all.Credentials[i] = attempt{Credential: a.Credential, At: a.At, Accepted: a.Accepted}
	}
	return cmp.Or(stateError(state.Save(l.attemptsPath(), attemptsFormat, all)), removeIfPresent(l.path))
}

// allowRetry lets each refused or held credential be sent once more, unless it has had that retry. The caller holds the lock.
func (l *lockout) allowRetry() error {
	all, err := l.attempts()
	if err != nil {
		return Errorf(ErrLoginBlocked, "the record of earlier logins is unreadable: %w", err).WithHint("the user must run `fluig session reset` in a terminal")
	}
	all.RetryAllowedAt = time.Now()
	return stateError(state.Save(l.attemptsPath(), attemptsFormat, all))
}

func removeIfPresent(path string) error {
	if err := state.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return stateError(err)
	}
	return nil
}
