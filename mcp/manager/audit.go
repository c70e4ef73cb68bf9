package manager

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"time"
)

// Event is one line of the audit trail. It holds no argument, variable or header.
type Event struct {
	At      time.Time `json:"at"`
	User    string    `json:"user"`
	Command string    `json:"command"`
	Place
	Reaches string   `json:"reaches,omitempty"` // the executable, or the URL's scheme and host
	Outcome string   `json:"outcome"`           // an action, a state, or the code of a refusal
	Consent []string `json:"consent,omitempty"`
	Forced  bool     `json:"forced,omitempty"`
}

// Trail is the audit trail, oldest first. Its warnings name lines that could not be read.
type Trail struct {
	Events   []Event  `json:"events"`
	Warnings []string `json:"warnings,omitempty"`
}

type auditLine struct {
	Version int `json:"version"`
	Event
}

func reachOf(def Definition) string {
	if address, err := url.Parse(def.URL); err == nil && def.URL != "" {
		return address.Scheme + "://" + address.Host
	}
	return def.Command
}

func (s store) auditPath() string { return s.path("audit.jsonl") }

func (m *Manager) audit(events ...Event) error {
	if len(events) == 0 {
		return nil
	}
	var lines bytes.Buffer
	for _, event := range events {
		event.At, event.User = now(), cmp.Or(m.sys.Getenv("USER"), m.sys.Getenv("USERNAME"), m.sys.Getenv("LOGNAME"), "unknown")
		if err := json.NewEncoder(&lines).Encode(auditLine{storeVersion, event}); err != nil {
			return err
		}
	}
	if err := m.store.appendAudit(lines.Bytes()); err != nil {
		return fmt.Errorf("the audit trail was not written: %w", err)
	}
	return nil
}

func (s store) appendAudit(lines []byte) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(s.auditPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

// Audit returns who changed or tested the named server, or with an empty name any, and when.
func (m *Manager) Audit(name string) (Trail, error) {
	trail := Trail{Events: []Event{}}
	data, err := os.ReadFile(m.store.auditPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return trail, localError(err)
	}
	number := 0
	for text := range bytes.Lines(data) {
		number++
		var line auditLine
		if json.Unmarshal(text, &line) != nil || line.Version != storeVersion {
			trail.Warnings = append(trail.Warnings, fmt.Sprintf("%s, line %d, is damaged or from another release", m.store.auditPath(), number))
		} else if name == "" || line.Name == name {
			trail.Events = append(trail.Events, line.Event)
		}
	}
	return trail, nil
}
