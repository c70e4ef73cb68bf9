// Package datasetapi serves the dataset routes.
package datasetapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/internal/js"
)

// saveDataset is a client's create or edit.
func saveDataset(c *web.Call, id string, d store.CustomDataset, create bool) error {
	existing, exists := c.FindDataset(id)
	switch {
	case !c.IsAdmin(c.User):
		return errors.New("Usuário sem permissão para configurar datasets.")
	case id == "":
		return errors.New("O código do dataset é obrigatório.")
	case create && exists:
		return errors.New("Já existe um dataset com o código " + id + ".")
	case !create && existing.Custom == nil:
		return errors.New("Dataset customizado não encontrado: " + id)
	}
	if _, err := js.Parse(d.Source); err != nil {
		return errors.New("Não foi possível compilar os scripts para customização do dataset.")
	}
	c.PublishDataset(c.User, id, d)
	return nil
}

// Install adds the routes of this package.
func Install(s *web.Router) {
	const v1, v2, legacy = "/dataset/api/v1/", "/dataset/api/v2/", "/ecm/api/rest/ecm/dataset/"
	s.Read("GET "+v1+"datasets", listDatasets)
	s.Read("GET "+v2+"datasets", listDatasets)
	s.Read("GET "+legacy+"loadDataset", loadDataset)
	s.Write("POST "+legacy+"createDataset", func(c *web.Call) { saveLegacyDataset(c, true) })
	s.Write("POST "+legacy+"editDataset", func(c *web.Call) { saveLegacyDataset(c, false) })

	s.Write("POST "+v2+"datasets/enable/{id}", onDataset(enableDataset))
	s.Write("PUT "+v1+"datasets/active/{id}", onDataset(enableDataset))
	s.Write("POST "+v2+"datasets/disable/{id}", onDataset(disableDataset))
	s.Write("PUT "+v1+"datasets/disable/{id}", onDataset(disableDataset))
	s.Write("POST "+v2+"datasets/convert/{id}", onDataset(convertDataset))
	s.Write("PATCH "+v2+"datasets/synchronize/{id}", onDataset(synchroniseDataset))
	s.Write("POST /api/public/ecm/dataset/{id}/synchronize", onDataset(func(c *web.Call, d company.DatasetEntry) {
		c.Synchronise(d.ID)
		c.Content(true)
	}))

	installDatasetHistory(s)
	installDatasetRuns(s)
	installDatasetSOAP(s)
}

// allows reports whether a repeatable filter is absent or names value.
func allows(c *web.Call, parameter, value string) bool {
	return !c.Query.Has(parameter) || slices.Contains(c.Query[parameter], value)
}

func listDatasets(c *web.Call) {
	drafts, search := c.DatasetDrafts(), strings.ToLower(c.Query.Get("search"))
	active := func(d company.DatasetEntry) string { return strconv.FormatBool(!c.Datasets.Disabled[d.ID]) }
	entries := slices.DeleteFunc(c.AllDatasets(), func(d company.DatasetEntry) bool {
		return !allows(c, "datasetId", d.ID) || !allows(c, "type", d.Kind) || !allows(c, "active", active(d)) ||
			!allows(c, "draft", strconv.FormatBool(drafts[d.ID])) ||
			!strings.Contains(strings.ToLower(d.ID+"\n"+d.Description), search)
	})
	key, descending := strings.CutPrefix(c.Query.Get("order"), "-")
	slices.SortStableFunc(entries, func(a, b company.DatasetEntry) int {
		if descending {
			a, b = b, a
		}
		switch key {
		case "datasetDescription":
			return cmp.Compare(a.Description, b.Description)
		case "active":
			return cmp.Compare(active(a), active(b))
		}
		return cmp.Compare(a.ID, b.ID)
	})
	page, hasNext := web.PageOf(c, entries, 1000)
	items := []kit.Object{}
	for _, d := range page {
		items = append(items, datasetInfo(c, d, drafts[d.ID]))
	}
	c.OK(kit.Object{"items": items, "hasNext": hasNext})
}

func datasetInfo(c *web.Call, d company.DatasetEntry, draft bool) kit.Object {
	sync := c.Datasets.Syncs[d.ID]
	info := kit.Object{
		"datasetId": d.ID, "datasetDescription": d.Description, "datasetImpl": "", "datasetBuilder": d.Builder(),
		"type": d.Kind, "internal": d.Kind == tabular.DatasetBuiltin, "custom": d.Kind == tabular.DatasetCustom, "generated": d.Kind == tabular.DatasetGenerated,
		"active": !c.Datasets.Disabled[d.ID], "draft": draft, "serverOffline": d.Synchronised(), "mobileCache": false,
		"updateInterval": 0, "lastReset": 0, "lastRemoteSync": sync.At, "jobLastExecution": "-", "jobNextExecution": "-",
		"syncStatusSuccess": sync.At > 0 && sync.Error == "", "syncStatusWarning": false, "syncStatusError": sync.Error != "", "syncDetails": sync.Error,
		"_expandables": []string{"datasetImpl", "dependency"},
	}
	if slices.Contains(c.Query["expand"], "datasetImpl") && c.IsAdmin(c.User) {
		info["datasetImpl"] = d.Source()
	}
	if slices.Contains(c.Query["expand"], "dependency") {
		info["dependency"] = ""
	}
	return info
}

// loadDataset answers 500 for a missing dataset, as it does for an expired login.
func loadDataset(c *web.Call) {
	d, ok := c.FindDataset(c.Query.Get("datasetId"))
	switch {
	case !c.IsAdmin(c.User):
		c.LegacyFail(http.StatusInternalServerError, "Usuário sem permissão para configurar datasets.")
	case !ok:
		c.LegacyFail(http.StatusInternalServerError, "java.lang.NullPointerException")
	default:
		c.OK(d.LegacyDataset())
	}
}

// saveLegacyDataset keeps only the keys sent, and refuses inside a 200.
func saveLegacyDataset(c *web.Call, create bool) {
	var known struct {
		DatasetPK                       struct{ DatasetID string }
		DatasetDescription, DatasetImpl string
	}
	settings := kit.Object{}
	if !c.Decode(&known) || !c.Decode(&settings) {
		return
	}
	for _, key := range []string{"datasetPK", "datasetDescription", "datasetImpl", "datasetBuilder", "type"} {
		delete(settings, key)
	}
	d := store.CustomDataset{Description: known.DatasetDescription, Source: known.DatasetImpl, Settings: settings}
	if err := saveDataset(c, known.DatasetPK.DatasetID, d, create); err != nil {
		c.LegacyFail(http.StatusOK, err.Error())
		return
	}
	c.Content("OK")
}

// onDataset finds the dataset in the path for an administrator.
func onDataset(handle func(*web.Call, company.DatasetEntry)) func(*web.Call) {
	return func(c *web.Call) {
		if !c.RequireAdmin(http.StatusForbidden) {
			return
		}
		d, ok := c.FindDataset(c.Path("id"))
		if !ok {
			c.NotFound("Dataset não encontrado: " + c.Path("id"))
			return
		}
		handle(c, d)
	}
}

func enableDataset(c *web.Call, d company.DatasetEntry) { delete(c.Datasets.Disabled, d.ID) }

func disableDataset(c *web.Call, d company.DatasetEntry) { c.Datasets.Disabled[d.ID] = true }

// convertDataset gives a generated dataset a script that has only its columns.
func convertDataset(c *web.Call, d company.DatasetEntry) {
	if d.Kind != tabular.DatasetGenerated {
		c.Fail(http.StatusBadRequest, "FDNIllegalArgumentException", "Somente datasets gerados podem ser convertidos.")
		return
	}
	source := "function createDataset(fields, constraints, sortFields) {\n\tvar dataset = DatasetBuilder.newDataset();\n"
	for _, column := range d.Native.Rows(tabular.Query{User: c.User.Code}).Columns {
		source += fmt.Sprintf("\tdataset.addColumn(%q);\n", column)
	}
	c.PublishDataset(c.User, d.ID, store.CustomDataset{Description: d.Description, Source: source + "\treturn dataset;\n}\n"})
	c.OK(kit.Object{"datasetId": d.ID, "type": tabular.DatasetCustom})
}

func synchroniseDataset(c *web.Call, d company.DatasetEntry) {
	var in struct{ ServerOffline bool }
	if !c.Decode(&in) {
		return
	}
	if d.Custom == nil {
		c.Fail(http.StatusBadRequest, "FDNIllegalArgumentException", "Este dataset não pode ser sincronizado.")
		return
	}
	d.Custom.Settings["serverOffline"] = in.ServerOffline
	c.Status(http.StatusNoContent)
}
