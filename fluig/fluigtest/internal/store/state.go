// Package store holds the data of a stand-in, and keeps it on disk.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"golang.org/x/text/encoding/charmap"
)

// Processes lists the processes by id.
func (s *State) Processes() []*workflow.Process {
	return slices.SortedFunc(maps.Values(s.BPM.Processes), kit.OrderBy(func(p *workflow.Process) string { return p.ID }))
}

// StoredText is what is left of a script after Fluig's CP-1252 columns.
func StoredText(text string) string {
	return strings.Map(func(r rune) rune {
		if _, ok := charmap.Windows1252.EncodeRune(r); !ok {
			return '?'
		}
		return r
	}, text)
}

// RMState holds the rows of each table. A NULL is an absent field.
type RMState map[string][]RMRow

// RMRow is a row of an RM table. A NULL has no entry.
type RMRow map[string]string

// CompanyID is the only tenant.
const CompanyID = 1

// State is everything a client can change. It is stored as JSON, and may be
// replaced between two requests: keep no pointer into it, and change nothing on
// a read.
type State struct {
	LastIDs   map[string]int
	Directory Directory
	Datasets  DatasetState
	RM        RMState
	BPM       workflow.Store
	GED       *GED
	Admin     adminState
	// ServerLog grows on reads too, so it is stored beside the state.
	ServerLog []byte `json:"-"`
}

// Fork returns a copy in which requests can run. Definitions and scripts are shared, so they must not change.
func (s *State) Fork() *State {
	fork := *s
	fork.ServerLog = nil
	fork.LastIDs, fork.RM = maps.Clone(s.LastIDs), RMState{}
	for table, rows := range s.RM {
		fork.RM[table] = kit.Map(rows, maps.Clone)
	}
	copyTeam := func(t *Team) *Team { return &Team{t.Code, t.Description, slices.Clone(t.Members)} }
	fork.Directory = Directory{
		Users:  kit.Map(s.Directory.Users, func(u *User) *User { return new(*u) }),
		Groups: kit.Map(s.Directory.Groups, copyTeam), Roles: kit.Map(s.Directory.Roles, copyTeam),
	}
	fork.BPM.Requests, fork.BPM.Deferred = slices.Clone(s.BPM.Requests), slices.Clone(s.BPM.Deferred)
	fork.GED = &GED{Documents: make(map[int]*Document, len(s.GED.Documents)), LastID: s.GED.LastID}
	for id, doc := range s.GED.Documents {
		fork.GED.Documents[id] = new(*doc)
	}
	return &fork
}

// The administrator of every stand-in.
const (
	AdminLogin    = "demo"
	AdminPassword = "demo"
	AdminCode     = "00001"
)

// DigestOf returns a SHA-256 in hexadecimal.
func DigestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
