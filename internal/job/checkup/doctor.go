package checkup

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/rm"
)

const certificateNotice = 21 * 24 * time.Hour

// Exam is the report of [Doctor].
type Exam struct {
	Checks []Check `json:"checks"`

	failure error // the first; the checks that depend on it are skipped
}

// Check is one line of an [Exam].
type Check struct {
	Name   string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"`
	Fix    string `json:"fix,omitempty"`
}

// Prose gives a line for each check, and its fix below it.
func (e Exam) Prose(string) string {
	var text strings.Builder
	for _, c := range e.Checks {
		fmt.Fprintf(&text, "%-8s %-16s %s\n", c.Status, c.Name, c.Detail)
		if c.Fix != "" {
			fmt.Fprintf(&text, "%25s %s\n", "fix:", c.Fix)
		}
	}
	return text.String()
}

// check runs test, unless an earlier one failed. fix is for an error that brings no hint.
func (e *Exam) check(name, fix string, test func() (Check, error)) {
	result := Check{Status: Skipped}
	if e.failure == nil {
		if result, e.failure = test(); e.failure != nil {
			result = Check{Status: Failed, Detail: e.failure.Error(), Fix: cmp.Or(hint.Of(e.failure).Shell(), fix)}
		}
	}
	result.Name, result.Status = name, cmp.Or(result.Status, OK)
	e.Checks = append(e.Checks, result)
}

// addOn is a check whose failure spoils nothing else.
func (e *Exam) addOn(name, fix string, test func() (Check, error)) {
	e.check(name, fix, func() (Check, error) {
		result, err := test()
		if err != nil {
			result = Check{Status: Warning, Detail: err.Error(), Fix: cmp.Or(hint.Of(err).Shell(), fix)}
		}
		return result, nil
	})
}

// Doctor checks the way to a server step by step. unusable says why there is no client.
// environ is as [os.Environ] gives it. The report is complete also with an error.
// It spends at most one login on Fluig, and one on RM.
func Doctor(ctx context.Context, client *fluig.Client, unusable error, environ []string) (Exam, error) {
	var e Exam
	e.checkVariables(environ)
	e.check("settings", "see docs/configuration.md", func() (Check, error) {
		if unusable != nil {
			return Check{}, unusable
		}
		config := client.Config()
		return Check{Detail: fmt.Sprintf("%s, with a %s; production: %t", config.Host, config.Credential(), config.Production)}, nil
	})
	e.checkConnection(ctx, client)
	e.checkUser(ctx, client)
	e.checkAddOns(ctx, client)
	return e, cmp.Or(e.failure, ctx.Err())
}

// checkConnection reads DNS and TLS off the ping itself, and so honours proxies, FLUIG_IPS and the CA file.
func (e *Exam) checkConnection(ctx context.Context, client *fluig.Client) {
	var connection atomic.Pointer[net.Conn]
	var err error
	if e.failure == nil {
		err = client.Ping(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { connection.Store(&got.Conn) }}))
	}
	_, unresolved := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	reached := connection.Load()
	e.check("dns", "", func() (Check, error) {
		switch {
		case unresolved:
			return Check{}, fluig.Errorf(fluig.ErrNetwork, "%w", err).WithHint("check the host's spelling and the VPN, or give its address in FLUIG_IPS")
		case reached != nil:
			return Check{Detail: "reached at " + (*reached).RemoteAddr().String()}, nil
		case fluig.CodeOf(err) == fluig.ErrNetwork:
			return Check{Detail: "the name is known"}, nil
		}
		return Check{Status: Skipped, Detail: "no connection was opened"}, nil
	})
	e.check("tls", "", func() (Check, error) {
		switch {
		case untrusted:
			return Check{}, err
		case reached == nil:
			return Check{Status: Skipped, Detail: "no connection was opened"}, nil
		}
		return describeTLS(*reached, client.Config().Host), nil
	})
	e.check("login", "check that the host is Fluig's base URL", func() (Check, error) { return Check{Detail: "the server accepts the session"}, err })
}

func describeTLS(connection net.Conn, host string) Check {
	secure, isTLS := connection.(*tls.Conn)
	if base, _ := url.Parse(host); !isTLS || base.Scheme != "https" {
		return Check{Status: Warning, Detail: "plain HTTP: the password travels in clear", Fix: "use the server's https:// address if it has one"}
	}
	state := secure.ConnectionState()
	expiry := state.PeerCertificates[0].NotAfter
	check := Check{Detail: tls.VersionName(state.Version) + ", certificate valid until " + expiry.Format(time.DateOnly)}
	if time.Until(expiry) < certificateNotice {
		check.Status, check.Fix = Warning, "have the certificate renewed"
	}
	return check
}

func (e *Exam) checkUser(ctx context.Context, client *fluig.Client) {
	var id fluig.Identity
	e.check("user code", "set FLUIG_USERCODE to the user's code (matrícula)", func() (check Check, err error) {
		id, err = client.Identity(ctx)
		return Check{Detail: fmt.Sprintf("%s has the code %s in company %d", id.Login, id.Code, id.Company)}, err
	})
	e.check("admin rights", "", func() (Check, error) {
		if id.Admin {
			return Check{Detail: "the user is an administrator"}, nil
		}
		return Check{Status: Warning, Detail: "the user is no administrator: deploys, dataset sources, SQL and administration will be refused",
			Fix: "give the user the admin role, if it is to do those"}, nil
	})
	e.addOn("version", "run `fluig smoke` to see what works", func() (Check, error) {
		version, err := client.ServerVersion(ctx)
		return Check{Detail: "Fluig " + version}, err
	})
}

func (e *Exam) checkAddOns(ctx context.Context, client *fluig.Client) {
	e.addOn("FluiggersWidget", "try again", func() (Check, error) {
		installed, err := bpm.New(client).WidgetInstalled(ctx)
		if !installed {
			return Check{Status: Skipped, Detail: "not installed; only `process patch-events` needs it"}, err
		}
		return Check{Detail: "installed"}, err
	})
	e.addOn("RM bridge", "try again", func() (Check, error) {
		name := client.Config().RM.BridgeDataset
		_, err := dataset.New(client).Get(ctx, name)
		if errors.Is(err, fluig.ErrNotFound) {
			return Check{Status: Skipped, Detail: "there is no dataset " + name + "; `rm query` needs it, or FLUIG_RM_HOST"}, nil
		}
		return Check{Detail: "the dataset " + name + " exists"}, err
	})
	e.check("RM host", "check FLUIG_RM_HOST, FLUIG_RM_USER and its password", func() (Check, error) {
		if client.RM() == nil {
			return Check{Status: Skipped, Detail: "not configured; the RM tools go through Fluig"}, nil
		}
		_, err := rm.New(client).Schema(ctx, rm.DataServer{Name: "GlbUsuarioData"})
		if errors.Is(err, fluig.ErrRefused) || (errors.Is(err, fluig.ErrNotFound) && fluig.StatusOf(err) == 0) { // RM's own words come after the login
			err = nil
		}
		return Check{Detail: client.Config().RM.Host + " accepts the login"}, err
	})
}
