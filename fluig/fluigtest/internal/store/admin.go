package store

import (
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
)

// adminState is what the control panel manages, apart from the directory.
type adminState struct {
	Jobs         []*Job
	Events       []GlobalEvent
	Mechanisms   []*Mechanism
	Replacements []*Replacement
	Packages     []*Package
}

// Job is a scheduled job.
type Job struct {
	ID, Description, Expression, Dataset string
	Type                                 int
	LastRun                              time.Time `json:",omitzero"`
}

// GlobalEvent is a script that runs for the whole company.
type GlobalEvent struct{ ID, Code string }

// Mechanism is a script that chooses assignees.
type Mechanism struct{ ID, Name, Description, Code string }

// Replacement lets Substitute act for User. Both are user codes.
type Replacement struct {
	User, Substitute, Reason string
	Start, End               time.Time
	GED, Workflow            bool
}

// Package is an installed widget or layout.
type Package struct {
	Code, Type, Title, Version string
	Root, File                 string // the context root, and the name of the WAR
	Internal, InEditor         bool
	Files                      map[string][]byte
}

// MechanismByID returns nil for an unknown id.
func (s *State) MechanismByID(id string) *Mechanism {
	return kit.FindFirst(s.Admin.Mechanisms, func(m *Mechanism) bool { return m.ID == id })
}
