package fluig

import (
	"context"
	"errors"
	"sync"
)

// passwordSource keeps what the password command or the keyring gave, in memory only.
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
	read := func(ctx context.Context) (string, error) { return passwordFromCommand(ctx, a.config.PasswordCommand) }
	if a.config.usesKeyring() {
		read = a.config.fromKeyring
	} else if a.config.PasswordCommand == "" {
		return a.config.Password, nil
	}
	a.password.mu.Lock()
	defer a.password.mu.Unlock()
	if a.password.value == "" {
		password, err := read(ctx)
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

// attempt is one exchange, under the lockout rule if it carries the password.
func (a *account) attempt(ctx context.Context, req Request, s *session) (ans *answer, err error) {
	if req.PasswordBody == nil && !a.basic {
		return a.exchange(ctx, req, s, "")
	}
	password, err := a.currentPassword(ctx)
	if err != nil {
		return nil, err
	}
	if password == "" { // on a dead session an empty password might count as a failed login
		if alive, err := a.alive(ctx, s); err != nil {
			return nil, err
		} else if !alive {
			return nil, errExpired
		}
	}
	err = a.lockout.guard(ctx, password, a.basic, func() (verdict, error) {
		switch ans, err = a.exchange(ctx, req, s, password); {
		case err != nil:
			return verdictOf(err), err
		case ans.refusesPassword(a.basic):
			_ = ans.Body.Close()
			return refused, Errorf(ErrAuth, "%s refused the %s of %s", req, a.config.Credential(), a.config.User)
		case ans.isSOAP(), ans.succeeded() && !ans.isHTML():
			return accepted, nil
		case ans.cameBeforeLogin(), !a.basic && (ans.showsExpiry() || ans.isRedirect()):
			return notChecked, nil
		}
		return unanswered, nil
	})
	a.forgetRefusedPassword(err)
	return ans, err
}
