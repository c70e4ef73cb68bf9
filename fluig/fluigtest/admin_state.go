package fluigtest

import "time"

// adminState is what the control panel manages, apart from the directory.
type adminState struct {
	Jobs         []*job
	Events       []globalEvent
	Mechanisms   []*mechanism
	Replacements []*replacement
}

type job struct {
	ID, Description, Expression, Dataset string
	Type                                 int
	LastRun                              time.Time `json:",omitzero"`
}

type globalEvent struct{ ID, Code string }

type mechanism struct{ ID, Name, Description, Code string }

// replacement lets Substitute act for User. Both are user codes.
type replacement struct {
	User, Substitute, Reason string
	Start, End               time.Time
	GED, Workflow            bool
}

func (s *Server) mechanismByID(id string) *mechanism {
	return findFirst(s.state.Admin.Mechanisms, func(m *mechanism) bool { return m.ID == id })
}
