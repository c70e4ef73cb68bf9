package company

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// DatasetEntry is a dataset of any type. One of custom and native is set.
type DatasetEntry struct {
	ID, Description, Kind string
	Custom                *store.CustomDataset
	Native                *tabular.Native
}

// Source returns the script of a custom dataset.
func (d DatasetEntry) Source() string {
	if d.Custom == nil {
		return ""
	}
	return d.Custom.Source
}

// Builder returns the Java class that Fluig names for the dataset.
func (d DatasetEntry) Builder() string {
	if d.Custom == nil {
		return "com.datasul.technology.webdesk.dataset.EntityDatasetBuilder"
	}
	return store.CustomBuilder
}

// Synchronised tells whether the server keeps a copy of the rows.
func (d DatasetEntry) Synchronised() bool {
	return d.Custom != nil && d.Custom.Settings["serverOffline"] == true
}

func customEntry(id string, d *store.CustomDataset) DatasetEntry {
	return DatasetEntry{ID: id, Description: d.Description, Kind: tabular.DatasetCustom, Custom: d}
}

func (s *Company) nativeEntries() []DatasetEntry {
	var entries []DatasetEntry
	for _, list := range s.natives {
		for _, d := range list() {
			if s.Datasets.Custom[d.ID] != nil {
				continue // converted
			}
			entry := DatasetEntry{ID: d.ID, Description: cmp.Or(d.Description, d.ID), Kind: tabular.DatasetBuiltin, Native: &d}
			if d.FormID != 0 {
				entry.Kind = tabular.DatasetGenerated
			}
			entries = append(entries, entry)
		}
	}
	return entries
}

// AllDatasets lists the datasets of every type, by id.
func (s *Company) AllDatasets() []DatasetEntry {
	entries := s.nativeEntries()
	for id, d := range s.Datasets.Custom {
		entries = append(entries, customEntry(id, d))
	}
	slices.SortFunc(entries, func(a, b DatasetEntry) int { return cmp.Compare(a.ID, b.ID) })
	return entries
}

// FindDataset finds a dataset by its exact id.
func (s *Company) FindDataset(id string) (DatasetEntry, bool) {
	if d := s.Datasets.Custom[id]; d != nil {
		return customEntry(id, d), true
	}
	for _, entry := range s.nativeEntries() {
		if entry.ID == id {
			return entry, true
		}
	}
	return DatasetEntry{}, false
}

// PublishDataset stores a new version, and discards a pending draft.
func (s *Company) PublishDataset(by *store.User, id string, d store.CustomDataset) store.DatasetVersion {
	d.Source, d.Description = store.StoredText(d.Source), store.StoredText(d.Description)
	if d.Settings == nil {
		d.Settings = kit.Object{"serverOffline": false, "mobileCache": false, "mobileOffline": false, "lastReset": 0, "lastRemoteSync": 0, "updateIntervalTimestamp": 0}
	}
	s.Datasets.Custom[id] = &d
	return s.AddDatasetVersion(by, id, d, store.StatusPublished)
}

// AddDatasetVersion adds an entry to the history, and discards a pending draft.
func (s *Company) AddDatasetVersion(by *store.User, id string, d store.CustomDataset, status string) store.DatasetVersion {
	s.DiscardDatasetDraft(id)
	v := store.DatasetVersion{
		ID: s.nextID("datasetHistory"), TenantID: store.CompanyID, UserID: by.ID, UserName: by.FullName(),
		DatasetID: id, Description: d.Description, Source: d.Source,
		Version: 1, Status: status, UpdateTime: s.Now().UnixMilli(),
	}
	for _, earlier := range slices.Backward(s.Datasets.History) {
		if earlier.DatasetID == id {
			v.Version = earlier.Version + 1
			break
		}
	}
	s.Datasets.History = append(s.Datasets.History, v)
	return v
}

// LegacyDataset is the object that loadDataset returns and the saves take.
func (d DatasetEntry) LegacyDataset() kit.Object {
	out := kit.Object{}
	if d.Custom != nil {
		maps.Copy(out, d.Custom.Settings)
		out["datasetImpl"] = d.Custom.Source
	}
	out["datasetPK"] = kit.Object{"companyId": store.CompanyID, "datasetId": d.ID}
	out["datasetDescription"], out["datasetBuilder"], out["type"] = d.Description, d.Builder(), d.Kind
	return out
}

// addNatives registers datasets that come and go with the state.
func (s *Company) addNatives(list func() []tabular.Native) { s.natives = append(s.natives, list) }
