package datasetapi

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
)

func installDatasetHistory(s *web.Router) {
	const history = "/dataset/api/v2/dataset-history"
	s.Read("GET "+history, datasetHistory)
	s.Read("GET "+history+"/restore/validation", func(c *web.Call) {
		c.OK(kit.Object{"draft": c.DatasetDrafts()[c.Query.Get("datasetId")]})
	})
	s.Write("POST "+history+"/restore", restoreDataset)
	s.Write("POST "+history+"/drafts", saveDatasetDraft)
	s.Write("DELETE "+history+"/drafts", func(c *web.Call) {
		if c.RequireAdmin(http.StatusUnauthorized) {
			c.DiscardDatasetDraft(c.Query.Get("datasetId"))
			c.Status(http.StatusNoContent)
		}
	})
}

// datasetHistory lists every dataset's versions when no id is given.
func datasetHistory(c *web.Call) {
	if !c.RequireAdmin(http.StatusUnauthorized) {
		return
	}
	var versions []store.DatasetVersion
	for _, v := range c.Datasets.History {
		if allows(c, "datasetId", v.DatasetID) && allows(c, "status", v.Status) && allows(c, "version", strconv.Itoa(v.Version)) {
			versions = append(versions, v)
		}
	}
	if strings.HasPrefix(c.Query.Get("order"), "-") {
		slices.Reverse(versions)
	}
	web.SendPage(c, versions)
}

func restoreDataset(c *web.Call) {
	if !c.RequireAdmin(http.StatusUnauthorized) {
		return
	}
	id, version := c.Query.Get("datasetId"), c.QueryInt("version", 1)
	current := c.Datasets.Custom[id]
	i := slices.IndexFunc(c.Datasets.History, func(v store.DatasetVersion) bool { return v.DatasetID == id && v.Version == version })
	if current == nil || i < 0 {
		c.Fail(http.StatusInternalServerError, "NullPointerException", "")
		return
	}
	old := c.Datasets.History[i]
	restored := c.PublishDataset(c.User, id, store.CustomDataset{Description: old.Description, Source: old.Source, Settings: current.Settings})
	if c.Config.Voyager {
		c.Status(http.StatusCreated)
		return
	}
	c.JSON(http.StatusCreated, restored)
}

func saveDatasetDraft(c *web.Call) {
	var in struct{ DatasetID, DatasetDescription, DatasetImpl string }
	if !c.RequireAdmin(http.StatusUnauthorized) || !c.Decode(&in) {
		return
	}
	draft := store.CustomDataset{Description: in.DatasetDescription, Source: store.StoredText(in.DatasetImpl)}
	c.JSON(http.StatusAccepted, c.AddDatasetVersion(c.User, in.DatasetID, draft, store.StatusDraft))
}
