package manager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/probe"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

const (
	defaultTestTimeout = 30 * time.Second
	maxTestOutput      = 8 << 20
)

// TestOptions are the settings of [Manager.Test].
type TestOptions struct {
	Selection
	Consent
	Timeout time.Duration // for each server; 30 seconds if zero
}

// Trial is the test of one entry.
type Trial struct {
	Place
	State     State    `json:"state"`
	Detail    string   `json:"detail,omitempty"`
	Server    string   `json:"server,omitempty"` // its own name and version
	Protocol  string   `json:"protocol,omitempty"`
	Tools     []string `json:"tools,omitempty"`
	Prompts   []string `json:"prompts,omitempty"`
	Resources []string `json:"resources,omitempty"`
}

// Report is the outcome of [Manager.Test].
type Report struct {
	Trials   []Trial  `json:"tests"`
	Warnings []string `json:"warnings,omitempty"`
}

// Test starts or calls a server as the selected clients have it, once for each distinct
// definition, lists what it offers, and ends its whole process tree. Unless every
// enabled entry is ready, the report comes with an error.
func (m *Manager) Test(ctx context.Context, name string, opts TestOptions) (report Report, err error) {
	if err := opts.Consent.validate(); err != nil {
		return report, err
	}
	loaded := loadedValues{}
	m = m.with(loaded)
	v, err := m.read(opts.Selection)
	if err != nil {
		return report, err
	}
	slots, err := v.find(name, opts.Selection)
	if err != nil {
		return report, err
	}
	runnable, trials := v.triage(slots, loaded)
	warn := func(format string, args ...any) {
		report.Warnings = appendNew(report.Warnings, fmt.Sprintf(format, args...))
	}
	needs, err := v.review(runnable, warn)
	if err == nil {
		err = m.obtain(ctx, opts.Consent, needs)
	}
	if err != nil {
		_ = m.audit(Event{Command: "test", Place: Place{Name: name}, Outcome: string(fluig.CodeOf(err))}) // the refusal matters more
		return Report{}, err
	}
	var log strings.Builder
	var events []Event
	for _, group := range grouped(runnable) {
		def := group[0].def
		trial, stderr := m.try(ctx, group, cmp.Or(opts.Timeout, defaultTestTimeout), warn)
		if ctx.Err() != nil {
			return Report{}, ctx.Err()
		}
		log.WriteString(stderr)
		for _, a := range group {
			trial.Place = a.slot.place()
			trials = append(trials, trial)
			events = append(events, Event{Command: "test", Place: trial.Place, Reaches: reachOf(def), Outcome: string(trial.State), Consent: flagsOf(needs)})
		}
	}
	if len(events) > 0 {
		if err := errors.Join(m.store.saveLog(name, log.String()), m.audit(events...)); err != nil {
			warn("%v", err)
		}
	}
	report.Trials = trials
	return report, verdict(name, trials)
}

// triage tells the entries that can be tried from those whose state is known already.
func (v *view) triage(slots []*slot, loaded loadedValues) (runnable []activation, settled []Trial) {
	for _, s := range slots {
		state, detail := v.standing(s)
		def, err := s.definition()
		if err == nil {
			err = server.Validate(def)
		}
		if state == Defined && err == nil {
			def, err = v.loadEnvFile(s, def, loaded)
		}
		if state == Defined && err == nil {
			runnable = append(runnable, activation{s, def})
			continue
		}
		if state == Defined {
			state, detail = Incompatible, "it cannot be tested from here: "+err.Error()
		}
		settled = append(settled, Trial{Place: s.place(), State: state, Detail: detail})
	}
	return runnable, settled
}

// try probes the one definition of a group and stores the outcome. All that it returns is redacted.
func (m *Manager) try(ctx context.Context, group []activation, timeout time.Duration, warn func(string, ...any)) (Trial, string) {
	def := m.asClientSees(group[0].def)
	note := func(result testResult) {
		for _, a := range group {
			written, _ := a.slot.definition() // a listing finds the outcome by what the file says
			if err := m.store.saveTest(a.slot.name, written, result); err != nil {
				warn("the outcome was not stored: %v", err)
			}
		}
	}
	note(testResult{State: Connecting, At: now(), Expires: now().Add(timeout + 5*time.Second)})
	offer, stderr, err := m.probe(ctx, def, timeout)
	secrets := m.secretsOf(def)
	redact := func(text string) string { return server.Redact(text, secrets) }
	trial := Trial{State: Ready, Server: redact(offer.Server), Protocol: redact(offer.Protocol), Tools: offer.Tools, Prompts: offer.Prompts, Resources: offer.Resources}
	for _, names := range [][]string{trial.Tools, trial.Prompts, trial.Resources} {
		for i := range names {
			names[i] = redact(names[i])
		}
	}
	switch {
	case ctx.Err() != nil:
		trial.State = Defined
	case errors.Is(err, probe.ErrAuth):
		trial.State = AuthRequired
	case errors.Is(err, probe.ErrIncompatible):
		trial.State = Incompatible
	case err != nil:
		trial.State = Failed
	}
	if err != nil && ctx.Err() == nil {
		trial.Detail = redact(err.Error())
	}
	note(testResult{State: trial.State, At: now(), Detail: trial.Detail})
	return trial, redact(stderr)
}

func (m *Manager) probe(ctx context.Context, def Definition, timeout time.Duration) (offer probe.Report, stderr string, err error) {
	// An empty credential would be sent as if it were one.
	if unset := unsetVariables(def, m.sys.Getenv); len(unset) > 0 {
		err = fmt.Errorf("%s is not set here, so the server was not tried", strings.Join(unset, ", "))
		if def.URL != "" || slices.ContainsFunc(unset, server.IsSecretName) {
			err = fmt.Errorf("%w: %w", probe.ErrAuth, err)
		}
		return offer, "", err
	}
	if def = server.Expand(def, m.sys.Getenv); def.URL == "" {
		if def.Command, err = m.resolve(def); err != nil {
			return offer, "", err
		}
		def.Dir = m.abs(def.Dir)
	}
	return probe.Run(ctx, def, probe.Options{Getenv: m.sys.Getenv, Timeout: timeout, MaxOutput: maxTestOutput})
}

// secretsOf counts every referenced value as a secret, but for short ones that would mask ordinary text.
func (m *Manager) secretsOf(def Definition) []server.Secret {
	secrets := server.Secrets(server.Expand(def, m.sys.Getenv))
	for _, name := range server.Variables(def) {
		if value := m.sys.Getenv(name); len(value) > 3 || server.IsSecretName(name) {
			secrets = append(secrets, server.Secret{Where: name, Value: value})
		}
	}
	return secrets
}

func verdict(name string, trials []Trial) error {
	codes := map[State]fluig.Code{AuthRequired: fluig.ErrAuth, Incompatible: fluig.ErrUnsupported, Failed: fluig.ErrServer}
	for _, trial := range trials {
		if code, isBad := codes[trial.State]; isBad {
			return fluig.Errorf(code, "%q in %s is not ready: %s", name, trial.Client, trial.Detail).WithHint("`fluig mcp logs %s` shows what it wrote", name)
		}
	}
	if !slices.ContainsFunc(trials, func(t Trial) bool { return t.State == Ready }) {
		return fluig.Errorf(fluig.ErrNotDone, "%q is disabled, so it was not started", name).WithHint("`fluig mcp enable %s` switches it on", name)
	}
	return nil
}
