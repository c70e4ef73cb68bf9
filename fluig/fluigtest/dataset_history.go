package fluigtest

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) installDatasetHistory() {
	const history = "/dataset/api/v2/dataset-history"
	s.read("GET "+history, (*call).datasetHistory)
	s.read("GET "+history+"/restore/validation", func(c *call) {
		c.ok(object{"draft": c.datasetDrafts()[c.query.Get("datasetId")]})
	})
	s.write("POST "+history+"/restore", (*call).restoreDataset)
	s.write("POST "+history+"/drafts", (*call).saveDatasetDraft)
	s.write("DELETE "+history+"/drafts", func(c *call) {
		if c.requireAdmin(http.StatusUnauthorized) {
			c.discardDatasetDraft(c.query.Get("datasetId"))
			c.status(http.StatusNoContent)
		}
	})
}

// datasetHistory lists every dataset's versions when no id is given.
func (c *call) datasetHistory() {
	if !c.requireAdmin(http.StatusUnauthorized) {
		return
	}
	var versions []datasetVersion
	for _, v := range c.state.Datasets.History {
		if c.allows("datasetId", v.DatasetID) && c.allows("status", v.Status) && c.allows("version", strconv.Itoa(v.Version)) {
			versions = append(versions, v)
		}
	}
	if strings.HasPrefix(c.query.Get("order"), "-") {
		slices.Reverse(versions)
	}
	sendPage(c, versions)
}

func (c *call) restoreDataset() {
	if !c.requireAdmin(http.StatusUnauthorized) {
		return
	}
	id, version := c.query.Get("datasetId"), c.queryInt("version", 1)
	current := c.state.Datasets.Custom[id]
	i := slices.IndexFunc(c.state.Datasets.History, func(v datasetVersion) bool { return v.DatasetID == id && v.Version == version })
	if current == nil || i < 0 {
		c.fail(http.StatusInternalServerError, "NullPointerException", "")
		return
	}
	old := c.state.Datasets.History[i]
	restored := c.publishDataset(c.user, id, customDataset{Description: old.Description, Source: old.Source, Settings: current.Settings})
	if c.cfg.voyager {
		c.status(http.StatusCreated)
		return
	}
	c.json(http.StatusCreated, restored)
}

func (c *call) saveDatasetDraft() {
	var in struct{ DatasetID, DatasetDescription, DatasetImpl string }
	if !c.requireAdmin(http.StatusUnauthorized) || !c.decode(&in) {
		return
	}
	draft := customDataset{Description: in.DatasetDescription, Source: storedText(in.DatasetImpl)}
	c.json(http.StatusAccepted, c.addDatasetVersion(c.user, in.DatasetID, draft, statusDraft))
}
