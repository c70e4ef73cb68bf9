// Package keyring keeps credentials in the system's store: Windows Credential Manager,
// the macOS keychain, or the Secret Service of a Linux desktop.
package keyring

import (
	"context"
	"errors"
	"time"

	system "github.com/zalando/go-keyring"
)

const (
	service = "go-fluig"
	// patience leaves a person the time to unlock the keyring.
	patience = time.Minute
)

// Entry names one credential. The host and the user are part of the name, so it is found for no other.
type Entry struct{ Env, Host, User string }

func (e Entry) account() string { return e.Env + " " + e.User + " " + e.Host }

// Get returns the credential.
func (e Entry) Get(ctx context.Context) (string, error) {
	return wait(ctx, func() (string, error) { return system.Get(service, e.account()) })
}

// Set stores the credential.
func (e Entry) Set(ctx context.Context, secret string) error {
	_, err := wait(ctx, func() (string, error) { return "", system.Set(service, e.account(), secret) })
	return err
}

// Delete removes the credential, if it is there.
func (e Entry) Delete(ctx context.Context) error {
	_, err := wait(ctx, func() (string, error) { return "", system.Delete(service, e.account()) })
	if errors.Is(err, system.ErrNotFound) {
		return nil
	}
	return err
}

// Check fails if the machine has no keyring that answers.
func (e Entry) Check(ctx context.Context) error {
	if _, err := e.Get(ctx); !errors.Is(err, system.ErrNotFound) {
		return err
	}
	return nil
}

// wait gives up on a call that cannot be cancelled.
func wait(ctx context.Context, call func() (string, error)) (string, error) {
	type answer struct {
		secret string
		err    error
	}
	answers := make(chan answer, 1)
	go func() {
		secret, err := call()
		answers <- answer{secret, err}
	}()
	select {
	case a := <-answers:
		return a.secret, a.err
	case <-ctx.Done():
		return "", ctx.Err()
	case <-time.After(patience):
		return "", errors.New("it did not answer in a minute; it may be locked")
	}
}
