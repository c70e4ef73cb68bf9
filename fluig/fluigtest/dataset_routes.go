package fluigtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) installDatasets() {
	const v1, v2, legacy = "/dataset/api/v1/", "/dataset/api/v2/", "/ecm/api/rest/ecm/dataset/"
	s.read("GET "+v1+"datasets", (*call).listDatasets)
	s.read("GET "+v2+"datasets", (*call).listDatasets)
	s.read("GET "+legacy+"loadDataset", (*call).loadDataset)
	s.write("POST "+legacy+"createDataset", func(c *call) { c.saveLegacyDataset(true) })
	s.write("POST "+legacy+"editDataset", func(c *call) { c.saveLegacyDataset(false) })

	s.write("POST "+v2+"datasets/enable/{id}", onDataset((*call).enableDataset))
	s.write("PUT "+v1+"datasets/active/{id}", onDataset((*call).enableDataset))
	s.write("POST "+v2+"datasets/disable/{id}", onDataset((*call).disableDataset))
	s.write("PUT "+v1+"datasets/disable/{id}", onDataset((*call).disableDataset))
	s.write("POST "+v2+"datasets/convert/{id}", onDataset((*call).convertDataset))
	s.write("PATCH "+v2+"datasets/synchronize/{id}", onDataset((*call).synchroniseDataset))

	s.installDatasetHistory()
	s.installDatasetRuns()
	s.installDatasetSOAP()
	s.installDirectoryDatasets()
}

// allows reports whether a repeatable filter is absent or names value.
func (c *call) allows(parameter, value string) bool {
	return !c.query.Has(parameter) || slices.Contains(c.query[parameter], value)
}

func (c *call) listDatasets() {
	drafts, search := c.datasetDrafts(), strings.ToLower(c.query.Get("search"))
	active := func(d datasetEntry) string { return strconv.FormatBool(!c.state.Datasets.Disabled[d.id]) }
	entries := slices.DeleteFunc(c.allDatasets(), func(d datasetEntry) bool {
		return !c.allows("datasetId", d.id) || !c.allows("type", d.kind) || !c.allows("active", active(d)) ||
			!c.allows("draft", strconv.FormatBool(drafts[d.id])) ||
			!strings.Contains(strings.ToLower(d.id+"\n"+d.description), search)
	})
	key, descending := strings.CutPrefix(c.query.Get("order"), "-")
	slices.SortStableFunc(entries, func(a, b datasetEntry) int {
		if descending {
			a, b = b, a
		}
		switch key {
		case "datasetDescription":
			return cmp.Compare(a.description, b.description)
		case "active":
			return cmp.Compare(active(a), active(b))
		}
		return cmp.Compare(a.id, b.id)
	})
	page, hasNext := pageOf(c, entries, 1000)
	items := []object{}
	for _, d := range page {
		items = append(items, c.datasetInfo(d, drafts[d.id]))
	}
	c.ok(object{"items": items, "hasNext": hasNext})
}

func (c *call) datasetInfo(d datasetEntry, draft bool) object {
	info := object{
		"datasetId": d.id, "datasetDescription": d.description, "datasetImpl": "", "datasetBuilder": d.builder(),
		"type": d.kind, "internal": d.kind == datasetBuiltin, "custom": d.kind == datasetCustom, "generated": d.kind == datasetGenerated,
		"active": !c.state.Datasets.Disabled[d.id], "draft": draft, "serverOffline": d.synchronised(), "mobileCache": false,
		"updateInterval": 0, "lastReset": 0, "lastRemoteSync": 0, "jobLastExecution": "-", "jobNextExecution": "-",
		"syncStatusSuccess": false, "syncStatusWarning": false, "syncStatusError": false, "syncDetails": "",
		"_expandables": []string{"datasetImpl", "dependency"},
	}
	if slices.Contains(c.query["expand"], "datasetImpl") && c.isAdmin(c.user) {
		info["datasetImpl"] = d.source()
	}
	if slices.Contains(c.query["expand"], "dependency") {
		info["dependency"] = ""
	}
	return info
}

// loadDataset answers 500 for a missing dataset, as it does for an expired login.
func (c *call) loadDataset() {
	d, ok := c.findDataset(c.query.Get("datasetId"))
	switch {
	case !c.isAdmin(c.user):
		c.legacyFail(http.StatusInternalServerError, "Usuário sem permissão para configurar datasets.")
	case !ok:
		c.legacyFail(http.StatusInternalServerError, "java.lang.NullPointerException")
	default:
		c.ok(d.legacyDataset())
	}
}

// saveLegacyDataset keeps only the keys sent, and refuses inside a 200.
func (c *call) saveLegacyDataset(create bool) {
	var known struct {
		DatasetPK                       struct{ DatasetID string }
		DatasetDescription, DatasetImpl string
	}
	settings := object{}
	if !c.decode(&known) || !c.decode(&settings) {
		return
	}
	for _, key := range []string{"datasetPK", "datasetDescription", "datasetImpl", "datasetBuilder", "type"} {
		delete(settings, key)
	}
	d := customDataset{Description: known.DatasetDescription, Source: known.DatasetImpl, Settings: settings}
	if err := c.saveDataset(known.DatasetPK.DatasetID, d, create); err != nil {
		c.legacyFail(http.StatusOK, err.Error())
		return
	}
	c.content("OK")
}

// onDataset finds the dataset in the path for an administrator.
func onDataset(handle func(*call, datasetEntry)) func(*call) {
	return func(c *call) {
		if !c.requireAdmin(http.StatusForbidden) {
			return
		}
		d, ok := c.findDataset(c.path("id"))
		if !ok {
			c.notFound("Dataset não encontrado: " + c.path("id"))
			return
		}
		handle(c, d)
	}
}

func (c *call) enableDataset(d datasetEntry) { delete(c.state.Datasets.Disabled, d.id) }

func (c *call) disableDataset(d datasetEntry) { c.state.Datasets.Disabled[d.id] = true }

// convertDataset gives a generated dataset a script that has only its columns.
func (c *call) convertDataset(d datasetEntry) {
	if d.kind != datasetGenerated {
		c.fail(http.StatusBadRequest, "FDNIllegalArgumentException", "Somente datasets gerados podem ser convertidos.")
		return
	}
	source := "function createDataset(fields, constraints, sortFields) {\n\tvar dataset = DatasetBuilder.newDataset();\n"
	for _, column := range d.native.rows(datasetQuery{user: c.user}).columns {
		source += fmt.Sprintf("\tdataset.addColumn(%q);\n", column)
	}
	c.publishDataset(c.user, d.id, customDataset{Description: d.description, Source: source + "\treturn dataset;\n}\n"})
	c.ok(object{"datasetId": d.id, "type": datasetCustom})
}

func (c *call) synchroniseDataset(d datasetEntry) {
	var in struct{ ServerOffline bool }
	if !c.decode(&in) {
		return
	}
	if d.custom == nil {
		c.fail(http.StatusBadRequest, "FDNIllegalArgumentException", "Este dataset não pode ser sincronizado.")
		return
	}
	d.custom.Settings["serverOffline"] = in.ServerOffline
	c.status(http.StatusNoContent)
}
