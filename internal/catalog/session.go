package catalog

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/buildinfo"
	"github.com/go-fluig/go-fluig/internal/op"
)

type target struct {
	Env        string `json:"env"`
	Host       string `json:"host"`
	Production bool   `json:"isProd"`
}

func targetOf(c *op.Call) target {
	config := c.Client.Config()
	return target{c.Env, config.Host, config.Production}
}

type pingResult struct {
	OK bool `json:"ok"`
	target
}

var _ = define(op.Spec{
	Tool: "fluig_ping", Command: "ping", Toolset: "session", Exposure: op.Core,
	Summary: "Check that the server accepts the credential",
	Example: "fluig ping --env demo",
}, func(ctx context.Context, c *op.Call, _ noInput) (pingResult, error) {
	return pingResult{true, targetOf(c)}, c.Client.Ping(ctx)
})

type whoamiResult struct {
	fluig.Identity
	target
}

var _ = define(op.Spec{
	Tool: "fluig_whoami", Command: "whoami", Toolset: "session",
	Summary: "Show the login, user code and tenant in use",
	Notes:   "Filters and assignments take the user code, which often differs from the login.",
	Example: "fluig whoami --env demo",
}, func(ctx context.Context, c *op.Call, _ noInput) (whoamiResult, error) {
	id, err := c.Client.Identity(ctx)
	return whoamiResult{id, targetOf(c)}, err
})

type versionResult struct {
	Version string `json:"version"`
	*serverFacts
}

type serverFacts struct {
	target
	Credential         string          `json:"credential"`
	Cookies            []string        `json:"cookies"`
	User               *fluig.Identity `json:"user"`
	UserError          *op.Failure     `json:"userError,omitempty"`
	ColleagueID        string          `json:"colleagueId,omitempty"`
	ServerVersion      string          `json:"serverVersion,omitempty"`
	ServerVersionError *op.Failure     `json:"serverVersionError,omitempty"`
}

var _ = define(op.Spec{
	Tool: "fluig_version", Command: "version", Toolset: "session", Env: op.EnvOptional,
	Summary: "Show this program's version, and the server's and user's",
	Notes:   "A failed login or lookup comes with whatever could be learnt, so use it to diagnose a connection.",
	Example: "fluig version\nfluig version --env demo",
}, func(ctx context.Context, c *op.Call, _ noInput) (versionResult, error) {
	result := versionResult{Version: buildinfo.Version()}
	if c.Client == nil {
		return result, nil
	}
	result.serverFacts = &serverFacts{target: targetOf(c), Credential: c.Client.Config().Credential()}
	err := result.lookUp(ctx, c)
	result.Cookies = c.Client.CookieNames()
	return result, op.WithResult(err)
})

func (f *serverFacts) lookUp(ctx context.Context, c *op.Call) error {
	id, err := c.Client.Identity(ctx)
	if err != nil { // a second lookup would be a second login
		f.UserError = new(c.Failure(err))
		return err
	}
	f.User, f.ColleagueID = &id, id.Code
	if f.ServerVersion, err = c.Client.ServerVersion(ctx); err != nil {
		f.ServerVersionError = new(c.Failure(err))
	}
	return nil
}

type resetResult struct {
	target
	CookiesBefore []string `json:"cookiesBefore"`
	CookiesNow    []string `json:"cookiesNow"`
}

var _ = define(op.Spec{
	Tool: "fluig_session_reset", Command: "session reset", Toolset: "session", Exposure: op.Core,
	Summary: "Forget the session and any refused login, then log in once",
	Notes:   "Each reset spends one login attempt, and a few failures can lock a directory account. Use it after the user has fixed the credential. An agent gets one retry of a refused password; more needs the command line.",
	Example: "fluig session reset --env demo",
}, func(ctx context.Context, c *op.Call, _ noInput) (resetResult, error) {
	before := c.Client.CookieNames()
	reset := c.Client.ResetSession
	if c.ByAgent() {
		reset = c.Client.ResetSessionOnce
	}
	err := reset(ctx)
	return resetResult{targetOf(c), before, c.Client.CookieNames()}, err
})
