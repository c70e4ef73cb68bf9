// Package company is a running Fluig without its routes. It joins the store, the engine and the scripts.
package company

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/erp"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// Settings are what the options of a stand-in choose.
type Settings struct {
	Voyager  bool // answer as Fluig 2.0
	Empty    bool // seed the directory only
	IDOffset int
	Now      func() time.Time

	ScriptLimit    time.Duration
	RemoveDatasets bool
	Hooks          script.Hooks
	// AnyUser creates a user when a process first assigns a task to its code.
	AnyUser bool
	// Prompt runs a deferred service task as soon as the move has ended.
	Prompt bool
}

// Company is a running Fluig without its routes. Its callers do the locking.
type Company struct {
	*store.State
	Config   Settings
	Sessions store.Sessions
	Password string
	Scripts  *script.Env // its Hooks may be changed under the lock

	Shift time.Duration // added to the clock of Config

	Dirty       bool // the state or the sessions may have changed
	SideEffects int  // writes made by scripts

	Logins, RefusedLogins atomic.Int64 // may be read without the lock

	natives []func() []tabular.Native
	tables  []tabular.SQLTable
}

// New returns a company that has no state yet.
func New(cfg Settings) *Company {
	s := &Company{Config: cfg, Password: store.AdminPassword}
	s.Scripts = &script.Env{Host: scriptHost{s}, Hooks: cfg.Hooks, Company: store.CompanyID, Voyager: cfg.Voyager, Limit: cfg.ScriptLimit}
	s.addNatives(sync.OnceValue(s.builtinDatasets))
	s.addNatives(s.formDatasets)
	s.installTables()
	s.installBPMTables()
	return s
}

// ERP returns the company's RM.
func (s *Company) ERP() erp.Server {
	return erp.Server{State: s.State, TimeLimit: s.Config.ScriptLimit}
}

// CountLogin records one password check and returns its outcome.
func (s *Company) CountLogin(accepted bool) bool {
	s.Logins.Add(1)
	if !accepted {
		s.RefusedLogins.Add(1)
	}
	return accepted
}

// Now is the server's time. Brazil has had no daylight saving time since 2019.
func (s *Company) Now() time.Time {
	return s.Config.Now().Add(s.Shift).In(time.FixedZone("BRT", -3*60*60))
}

// Advance moves the clock forward, and stops on the way at each job. It returns why any job is now stuck.
func (s *Company) Advance(d time.Duration) (stuck []error) {
	const maxStops = 500 // a condition that is tried every minute must not make a long wait slow
	for end, stops := s.Shift+d, 0; ; stops++ {
		stuck = append(stuck, s.Engine().RunJobs()...)
		if s.Shift == end {
			return stuck
		}
		step := end - s.Shift
		if next := s.Engine().NextJob(); !next.IsZero() {
			step = min(step, max(next.Sub(s.Now()), time.Second, time.Duration(min(stops/maxStops, 1))*d/maxStops))
		}
		s.Shift += step
	}
}

// installTables adds the tables of Fluig's database that belong to no domain.
func (s *Company) installTables() {
	s.addTable(tabular.SQLTable{
		Name:    "FDN_USERTENANT",
		Columns: "USER_TENANT_ID INTEGER, TENANT_ID INTEGER, USER_CODE TEXT, LOGIN TEXT, EMAIL TEXT, USER_STATE INTEGER",
		Rows: func() (rows [][]any) {
			for _, u := range s.Directory.Users {
				status := 1
				if u.Blocked {
					status = 2
				}
				rows = append(rows, []any{u.ID, store.CompanyID, u.Code, u.Login, u.Email, status})
			}
			return rows
		},
	})
	s.addTable(serviceTable())
}

// noteSideEffect records that a script wrote, which may happen on a read route.
func (s *Company) noteSideEffect() {
	s.SideEffects++
	s.Dirty = true
}

// Seed builds the demo company. It runs no script and no SQL, to stay cheap.
// Each domain leaves its examples out when Config.Empty is set.
func (s *Company) Seed() {
	s.State = &store.State{LastIDs: map[string]int{}}
	s.Sessions = store.Sessions{}
	s.seedDirectory()
	s.seedDatasets()
	s.seedRM()

	// Documents and forms, which processes refer to.
	s.seedDocuments()
	s.seedBPM()
	s.seedAdmin()
}

// nextID returns the next number of a sequence such as "document". The first is
// 1 plus the id offset.
func (s *Company) nextID(sequence string) int {
	id := max(s.LastIDs[sequence], s.Config.IDOffset) + 1
	s.LastIDs[sequence] = id
	return id
}

func (s *Company) addTable(t tabular.SQLTable) { s.tables = append(s.tables, t) }
