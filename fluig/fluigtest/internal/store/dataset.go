package store

import (
	"slices"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
)

// The class of custom datasets, and the states of their versions.
const (
	CustomBuilder = "com.datasul.technology.webdesk.dataset.CustomizedDatasetBuilder"

	StatusPublished = "PUBLISHED"
	StatusDraft     = "DRAFT"
	StatusRemoved   = "REMOVED"
)

// DatasetState holds the custom datasets and their history.
type DatasetState struct {
	Custom   map[string]*CustomDataset
	Disabled map[string]bool // of any type
	History  []DatasetVersion
	Syncs    map[string]Sync `json:",omitempty"`
}

// Sync is how the last synchronisation of a dataset went.
type Sync struct {
	At    int64 // of the last one that worked, in epoch milliseconds
	Error string
}

// CustomDataset is the published version of a scripted dataset.
type CustomDataset struct {
	Description string
	Source      string
	Settings    kit.Object // every other key of the last save, as sent
}

// DatasetVersion is an entry of the history, as the route returns it.
type DatasetVersion struct {
	ID          int    `json:"id"`
	TenantID    int    `json:"tenantId"`
	UserID      int    `json:"userTenantId"`
	UserName    string `json:"userName"`
	DatasetID   string `json:"datasetId"`
	Description string `json:"datasetDescription"`
	Source      string `json:"datasetImpl"`
	Version     int    `json:"version"`
	Status      string `json:"status"`
	UpdateTime  int64  `json:"updateTime"`
}

// DiscardDatasetDraft removes the unpublished edit of a dataset, if any.
func (s *State) DiscardDatasetDraft(id string) {
	s.Datasets.History = slices.DeleteFunc(s.Datasets.History, func(v DatasetVersion) bool {
		return v.DatasetID == id && v.Status == StatusDraft
	})
}

// DatasetDrafts returns the ids that have a pending draft.
func (s *State) DatasetDrafts() map[string]bool {
	drafts := map[string]bool{}
	for _, v := range s.Datasets.History {
		if v.Status == StatusDraft {
			drafts[v.DatasetID] = true
		}
	}
	return drafts
}
