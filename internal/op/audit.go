package op

import (
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// maxUnsavedAudit bounds the memory for lines that the audit log did not take.
const maxUnsavedAudit = 1 << 20

type auditLine struct {
	Time       time.Time  `json:"time"`
	RequestID  string     `json:"requestId"`
	Operation  string     `json:"operation"`
	Env        string     `json:"env"`
	Channel    Channel    `json:"channel"`
	Caller     string     `json:"caller"`
	DurationMs float64    `json:"durationMs"`
	Code       fluig.Code `json:"code,omitempty"`
}

var envName = lazy.Regexp(`^[a-z][a-z0-9_-]{0,31}$`)

// audit records that a call happened, and nothing of what it was given.
// A failure is only a warning: an error would invite the caller to repeat a write that was done.
func (r *Runner) audit(req *Request, start time.Time, err error) {
	if r.Audit == nil {
		return
	}
	line := auditLine{Time: start.UTC(), RequestID: rand.Text(), Operation: req.Op.Tool, Channel: req.Channel, Caller: req.Caller,
		DurationMs: float64(time.Since(start).Microseconds()) / 1000}
	if env, _ := req.Args["env"].(string); envName().MatchString(env) {
		line.Env = env
	}
	if err != nil {
		line.Code = FailureOf(err).Code
	}
	text, _ := json.Marshal(line)
	if failed := r.writeAudit(append(text, '\n')); failed != nil && r.Warn != nil {
		r.Warn("the audit log could not be written (" + failed.Error() + "); its line was " + string(text))
	}
}

// writeAudit first writes whatever earlier calls could not.
func (r *Runner) writeAudit(line []byte) error {
	r.auditMu.Lock()
	defer r.auditMu.Unlock()
	if len(r.unsavedAudit) < maxUnsavedAudit {
		r.unsavedAudit = append(r.unsavedAudit, line...)
	}
	n, err := r.Audit.Write(r.unsavedAudit)
	r.unsavedAudit = r.unsavedAudit[n:]
	return err
}

// auditable refuses a write while the audit log is known to fail.
func (p *pass) auditable() error {
	if !p.writes || p.call.DryRun || p.call.runner.Audit == nil {
		return nil
	}
	if err := p.call.runner.writeAudit(nil); err != nil {
		return fluig.Errorf(fluig.ErrConfig, "nothing was changed, because the audit log cannot be written: %w", err).
			WithHint("free space on its disk, or name another file with --audit-log")
	}
	return nil
}
