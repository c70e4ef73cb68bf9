package company

import (
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// Synchronise runs a dataset's script and records how that went. It does nothing while synchronisation is off.
// Reads go on running the script: the stand-in keeps no copy of the rows.
func (s *Company) Synchronise(id string) {
	if d, _ := s.FindDataset(id); !d.Synchronised() {
		return
	}
	sync := store.Sync{At: s.Datasets.Syncs[id].At}
	if _, err := s.Scripts.RunDataset(id, tabular.Query{User: store.AdminCode}); err != nil {
		sync.Error = err.Error()
	} else {
		sync.At = max(s.Now().UnixMilli(), sync.At+1)
	}
	if s.Datasets.Syncs == nil {
		s.Datasets.Syncs = map[string]store.Sync{}
	}
	s.Datasets.Syncs[id] = sync
}
