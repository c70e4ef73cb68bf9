package op_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/op"
)

// disk takes an empty write even when it is full.
type disk struct {
	bytes.Buffer
	full bool
}

func (d *disk) Write(p []byte) (int, error) {
	if d.full && len(p) > 0 {
		return 0, errors.New("no space left")
	}
	return d.Buffer.Write(p)
}

func TestAFailedAuditLineStopsLaterWrites(t *testing.T) {
	r, log, warnings, runs := newRunner(t), &disk{full: true}, "", 0
	r.Audit, r.Warn = log, func(text string) { warnings += text }
	write := define(op.Spec{Writes: op.ConfirmInProduction}, func(*op.Call, input) (any, error) { runs++; return "done", nil })
	_, err := answer(t, r, write, `{"env":"teste"}`)
	testkit.NoError(t, err)
	if !strings.Contains(warnings, "no space left") || !strings.Contains(warnings, `"operation":"fluig_thing"`) {
		t.Errorf("the warning is %q", warnings)
	}
	_, err = answer(t, r, write, `{"env":"teste"}`)
	testkit.WantError(t, err, fluig.ErrConfig, "audit log cannot be written")

	log.full = false
	_, err = answer(t, r, write, `{"env":"teste"}`)
	testkit.NoError(t, err)
	if lines := strings.Count(log.String(), "\n"); runs != 2 || lines != 3 {
		t.Errorf("the write ran %d times, and the log has %d lines", runs, lines)
	}
}
