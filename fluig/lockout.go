package fluig

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/state"
)

const (
	lockoutFormat = 1
	// How long an accepted password may go out concurrently before one call proves it again.
	proofLifetime = time.Minute
)

var resetHint = hint.Format("fix the credential, or allow one more attempt with %s", hint.Command("session reset").InGo("Client.ResetSession"))

// lockout remembers, on disk, the credentials that a server refused for a user.
type lockout struct {
	path     string
	provenAt atomic.Int64
}

type refusal struct {
	Credential tag       `json:"credential"`
	At         time.Time `json:"at"`
}

// tag tells whether a credential has changed. It keeps 16 bits of a salted
// hash: countless passwords share each value, so none can be recovered from it.
type tag struct {
	Salt string `json:"salt"`
	Sum  string `json:"sum"`
}

func newTag(credential string) tag { return tagWith(rand.Text(), credential) }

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

func (l *lockout) lock(ctx context.Context) (unlock func(), err error) {
	unlock, err = state.Lock(ctx, l.path)
	return unlock, stateError(err)
}

func (l *lockout) refusals() ([]refusal, error) {
	refusals, err := state.Load[[]refusal](l.path, lockoutFormat)
	if err != nil {
		return nil, Errorf(ErrLoginBlocked, "no login was tried, as the record of refused ones is unreadable: %w", err).WithHint("%s", resetHint)
	}
	return refusals, nil
}

func (l *lockout) check(credential string) error {
	refusals, err := l.refusals()
	for _, r := range refusals {
		if r.Credential.matches(credential) {
			return Errorf(ErrLoginBlocked, "this credential failed at %s and was not tried again, so that the account does not get locked",
				r.At.Format(time.DateTime+" MST")).WithHint("%s", resetHint)
		}
	}
	return err
}

// record stores a refusal and returns why. The caller holds the lock.
func (l *lockout) record(credential string, why *Error) error {
	l.provenAt.Store(0)
	refusals, err := l.refusals()
	if err == nil {
		err = state.Save(l.path, lockoutFormat, append(refusals, refusal{newTag(credential), time.Now()}))
	}
	if err != nil {
		return Errorf(ErrAuth, "%w; the refusal could not be stored (%s)", why, err.Error()).
			WithHint("do not try again before fixing the credential")
	}
	return why.WithHint("%s", resetHint)
}

func (l *lockout) prove()       { l.provenAt.Store(time.Now().UnixNano()) }
func (l *lockout) proven() bool { return time.Since(time.Unix(0, l.provenAt.Load())) < proofLifetime }

// guard runs send, which puts the credential on the wire and returns ErrAuth
// if it is refused. Until the credential is proven, one call goes at a time.
func (l *lockout) guard(ctx context.Context, credential string, send func() error) error {
	locked := false
	if !l.proven() {
		unlock, err := l.lock(ctx)
		if err != nil {
			return err
		}
		if locked = !l.proven(); locked {
			defer unlock()
		} else {
			unlock()
		}
	}
	if err := l.check(credential); err != nil {
		return err
	}
	err := send()
	if err == nil && locked {
		l.prove()
	}
	refused, ok := errors.AsType[*Error](err)
	if !ok || refused.Code != ErrAuth {
		return err
	}
	if !locked {
		if unlock, err := l.lock(context.WithoutCancel(ctx)); err == nil {
			defer unlock()
		}
	}
	return l.record(credential, refused)
}

// GuardLogin puts under the lockout rule a login that the server makes to another
// system, with a credential of its own that name stands for. Once send has returned
// refused, later calls with that name fail with [ErrLoginBlocked] until [Client.ResetSession].
// Any other failure, that of the login to Fluig included, is send's err and is not remembered.
func (c *Client) GuardLogin(ctx context.Context, name string, send func() (refused bool, err error)) error {
	var failure error
	err := c.relayed.guard(ctx, name, func() error {
		refused, err := send()
		if refused {
			return Errorf(ErrAuth, "%s was refused", name)
		}
		if failure = err; err != nil {
			return errUnproven
		}
		return nil
	})
	if CodeOf(err) == ErrLoginBlocked {
		err = Errorf(ErrLoginBlocked, "%s: %w", name, err).WithHint("%s", resetHint)
	}
	return cmp.Or(failure, c.inEnv(err))
}

// forget waits for an attempt in flight.
func (l *lockout) forget(ctx context.Context) error {
	unlock, err := l.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	l.provenAt.Store(0)
	return removeIfPresent(l.path)
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return stateError(err)
	}
	return nil
}

// passwordSource keeps what the password command printed, in memory only.
type passwordSource struct {
	mu    sync.Mutex
	value string
}

func (p *passwordSource) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.value = ""
}

// currentPassword is empty for credentials that have no password.
func (a *account) currentPassword(ctx context.Context) (string, error) {
	if a.config.PasswordCommand == "" {
		return a.config.Password, nil
	}
	a.password.mu.Lock()
	defer a.password.mu.Unlock()
	if a.password.value == "" {
		password, err := passwordFromCommand(ctx, a.config.PasswordCommand)
		if err != nil {
			return "", err
		}
		a.secrets.add(password)
		a.password.value = password
	}
	return a.password.value, nil
}

// forgetRefusedPassword lets the next call see a corrected one.
func (a *account) forgetRefusedPassword(err error) {
	if errors.Is(err, ErrAuth) || errors.Is(err, ErrLoginBlocked) {
		a.password.forget()
	}
}
