package fluigtest

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

const (
	customBuilder = "com.datasul.technology.webdesk.dataset.CustomizedDatasetBuilder"

	statusPublished = "PUBLISHED"
	statusDraft     = "DRAFT"
	statusRemoved   = "REMOVED"
)

type datasetState struct {
	Custom   map[string]*customDataset
	Disabled map[string]bool // of any type
	History  []datasetVersion
}

type customDataset struct {
	Description string
	Source      string
	Settings    object // every other key of the last save, as sent
}

type datasetVersion struct {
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

// datasetEntry is a dataset of any type. One of custom and native is set.
type datasetEntry struct {
	id, description, kind string
	custom                *customDataset
	native                *nativeDataset
}

func (d datasetEntry) source() string {
	if d.custom == nil {
		return ""
	}
	return d.custom.Source
}

func (d datasetEntry) builder() string {
	if d.custom == nil {
		return "com.datasul.technology.webdesk.dataset.EntityDatasetBuilder"
	}
	return customBuilder
}

func (d datasetEntry) synchronised() bool {
	return d.custom != nil && d.custom.Settings["serverOffline"] == true
}

func customEntry(id string, d *customDataset) datasetEntry {
	return datasetEntry{id: id, description: d.Description, kind: datasetCustom, custom: d}
}

func (s *Server) nativeEntries() []datasetEntry {
	var entries []datasetEntry
	for _, list := range s.natives {
		for _, d := range list() {
			if s.state.Datasets.Custom[d.id] != nil {
				continue // converted
			}
			entry := datasetEntry{id: d.id, description: cmp.Or(d.description, d.id), kind: datasetBuiltin, native: &d}
			if d.formID != 0 {
				entry.kind = datasetGenerated
			}
			entries = append(entries, entry)
		}
	}
	return entries
}

func (s *Server) allDatasets() []datasetEntry {
	entries := s.nativeEntries()
	for id, d := range s.state.Datasets.Custom {
		entries = append(entries, customEntry(id, d))
	}
	slices.SortFunc(entries, func(a, b datasetEntry) int { return cmp.Compare(a.id, b.id) })
	return entries
}

func (s *Server) findDataset(id string) (datasetEntry, bool) {
	if d := s.state.Datasets.Custom[id]; d != nil {
		return customEntry(id, d), true
	}
	for _, entry := range s.nativeEntries() {
		if entry.id == id {
			return entry, true
		}
	}
	return datasetEntry{}, false
}

// saveDataset is a client's create or edit.
func (c *call) saveDataset(id string, d customDataset, create bool) error {
	existing, exists := c.findDataset(id)
	switch {
	case !c.isAdmin(c.user):
		return errors.New("Usuário sem permissão para configurar datasets.")
	case id == "":
		return errors.New("O código do dataset é obrigatório.")
	case create && exists:
		return errors.New("Já existe um dataset com o código " + id + ".")
	case !create && existing.custom == nil:
		return errors.New("Dataset customizado não encontrado: " + id)
	}
	if _, err := compileScript(id, d.Source); err != nil {
		return errors.New("Não foi possível compilar os scripts para customização do dataset.")
	}
	c.publishDataset(c.user, id, d)
	return nil
}

// publishDataset stores a new version, and discards a pending draft.
func (s *Server) publishDataset(by *user, id string, d customDataset) datasetVersion {
	d.Source, d.Description = storedText(d.Source), storedText(d.Description)
	if d.Settings == nil {
		d.Settings = object{"serverOffline": false, "mobileCache": false, "mobileOffline": false, "lastReset": 0, "lastRemoteSync": 0, "updateIntervalTimestamp": 0}
	}
	s.state.Datasets.Custom[id] = &d
	return s.addDatasetVersion(by, id, d, statusPublished)
}

func (s *Server) addDatasetVersion(by *user, id string, d customDataset, status string) datasetVersion {
	s.discardDatasetDraft(id)
	v := datasetVersion{
		ID: s.nextID("datasetHistory"), TenantID: companyID, UserID: by.ID, UserName: by.fullName(),
		DatasetID: id, Description: d.Description, Source: d.Source,
		Version: 1, Status: status, UpdateTime: s.now().UnixMilli(),
	}
	for _, earlier := range slices.Backward(s.state.Datasets.History) {
		if earlier.DatasetID == id {
			v.Version = earlier.Version + 1
			break
		}
	}
	s.state.Datasets.History = append(s.state.Datasets.History, v)
	return v
}

func (s *Server) discardDatasetDraft(id string) {
	s.state.Datasets.History = slices.DeleteFunc(s.state.Datasets.History, func(v datasetVersion) bool {
		return v.DatasetID == id && v.Status == statusDraft
	})
}

// datasetDrafts returns the ids that have a pending draft.
func (s *Server) datasetDrafts() map[string]bool {
	drafts := map[string]bool{}
	for _, v := range s.state.Datasets.History {
		if v.Status == statusDraft {
			drafts[v.DatasetID] = true
		}
	}
	return drafts
}

// legacyDataset is the object that loadDataset returns and the saves take.
func (d datasetEntry) legacyDataset() object {
	out := object{}
	if d.custom != nil {
		maps.Copy(out, d.custom.Settings)
		out["datasetImpl"] = d.custom.Source
	}
	out["datasetPK"] = object{"companyId": companyID, "datasetId": d.id}
	out["datasetDescription"], out["datasetBuilder"], out["type"] = d.description, d.builder(), d.kind
	return out
}

// AddDataset stores a custom dataset as the administrator, without checking it.
// If there is one with that id, it gets a new version.
func (s *Server) AddDataset(id, source string) {
	s.control(func() {
		d := customDataset{Description: id}
		if existing := s.state.Datasets.Custom[id]; existing != nil {
			d = *existing
		}
		d.Source = source
		s.publishDataset(s.userByLogin(Login), id, d)
	})
}

// AddDatasetDraft leaves an unpublished edit on a dataset, as a colleague would.
func (s *Server) AddDatasetDraft(id, source string) {
	s.control(func() {
		s.addDatasetVersion(s.userByCode(codeAna), id, customDataset{Description: id, Source: source}, statusDraft)
	})
}
