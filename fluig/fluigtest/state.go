package fluigtest

import "github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"

// A domain joins the stand-in with one line in each of state, install and seed.

// state is everything a client can change. It is stored as JSON, and may be
// replaced between two requests: keep no pointer into it, and change nothing on
// a read.
type state struct {
	LastIDs   map[string]int
	Directory directory
	Datasets  datasetState
	RM        rmState

	// Processes, requests and tasks.
	BPM workflow.Store

	// Documents and forms.
	GED *gedStore

	// Administration.
	Admin adminState
}

// install registers routes, SOAP operations, native datasets, script globals
// and SQL tables. It runs before there is any state.
func (s *Server) install() {
	s.installSession()
	s.installDatasets()
	s.installTables()
	s.installRM()
	s.addGlobals(prepareScript)

	// Processes, requests and tasks.
	s.installBPM()

	// Documents and forms.
	s.installDocuments()

	// Administration.
	s.installAdmin()
}

// seed builds the demo company. It runs no script and no SQL, to stay cheap.
// Each domain leaves its examples out when s.cfg.empty is set.
func (s *Server) seed() {
	s.state = &state{LastIDs: map[string]int{}}
	s.sessions = sessions{}
	s.seedDirectory()
	s.seedDatasets()
	s.seedRM()

	// Documents and forms, which processes refer to.
	s.seedDocuments()

	// Processes, requests and tasks.
	s.seedBPM()

	// Administration.
	s.seedAdmin()
}

// nextID returns the next number of a sequence such as "document". The first is
// 1 plus the id offset.
func (s *Server) nextID(sequence string) int {
	id := max(s.state.LastIDs[sequence], s.cfg.idOffset) + 1
	s.state.LastIDs[sequence] = id
	return id
}
