package fluig

import (
	"cmp"
	"context"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/keyring"
	"github.com/go-fluig/go-fluig/internal/base/variables"
)

// fillFrom completes settings that name no host with an environment that `fluig env add` saved.
func (c *Config) fillFrom(saved variables.Saved) error {
	c.Host, c.User = saved.Host, cmp.Or(c.User, saved.User)
	// Another user's login would be refused, and count against that account.
	// Without TLS, nothing proves that the addresses of FLUIG_IPS are the saved host's.
	if len(c.credentials()) > 0 || !strings.EqualFold(c.User, saved.User) || len(c.IPs) > 0 && !strings.HasPrefix(c.Host, "https:") {
		return nil
	}
	c.User, c.PasswordCommand, c.passwordInKeyring = saved.User, saved.PasswordCommand, saved.Keyring == variables.KeyringPassword
	if saved.Keyring != variables.KeyringOAuth {
		return nil
	}
	keys, err := c.fromKeyring(context.Background())
	for _, key := range c.OAuth.variables() {
		*key.value, keys, _ = strings.Cut(keys, "\n")
	}
	return err
}

func (c Config) fromKeyring(ctx context.Context) (string, error) {
	secret, err := keyring.Entry{Env: c.Name, Host: c.Host, User: c.User}.Get(ctx)
	if err != nil {
		return "", Errorf(cmp.Or(CodeOf(ctx.Err()), ErrAuth), "the system's keyring did not give the credential for %s: %w", c.Host, err).
			WithHint("unlock the keyring, save the environment again with `fluig env add %s`, or set %s", c.Name, c.variable("FLUIG_PASS"))
	}
	return secret, nil
}
