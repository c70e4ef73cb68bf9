package fluigtest

import (
	"errors"
	"fmt"
)

func (s *Server) installDatasetSOAP() {
	const who = "companyId username password "
	s.soap("ECMDatasetService", "http://ws.dataservice.ecm.technology.totvs.com/",
		soapOp{name: "findAllFormulariesDatasets", parts: who, handle: (*call).soapListDatasets},
		soapOp{name: "getAvailableDatasets", parts: who, handle: (*call).soapDatasetNames},
		soapOp{name: "loadDataset", parts: who + "name", handle: (*call).soapLoadDataset},
		soapOp{name: "getDataset", parts: who + "name fields constraints order", handle: (*call).soapRunDataset},
		soapOp{name: "addDataset", parts: who + "name description impl", write: true, handle: soapSaveDataset(true)},
		soapOp{name: "updateDataset", parts: who + "name description impl", write: true, handle: soapSaveDataset(false)},
		soapOp{name: "deleteDataset", parts: who + "name", write: true, handle: (*call).soapDeleteDataset},
	)
}

func (c *call) soapListDatasets(*xmlNode) (markup, error) {
	var items []markup
	for _, d := range c.allDatasets() {
		var form markup
		if d.kind == datasetGenerated {
			form = el("documentId", d.native.formID)
		}
		items = append(items, el("item", el("companyId", companyID), el("datasetId", d.id), form,
			el("mobileOffline", false), el("serverOffline", d.synchronised()), el("type", d.kind), el("version", 0)))
	}
	return el("dataset", items), nil
}

func (c *call) soapDatasetNames(*xmlNode) (markup, error) {
	var names []string
	for _, d := range c.allDatasets() {
		names = append(names, d.id)
	}
	return el("datasets", names), nil
}

// soapCustomDataset finds the dataset that an administrator names.
func (c *call) soapCustomDataset(in *xmlNode) (datasetEntry, error) {
	d, _ := c.findDataset(in.str("name"))
	switch {
	case !c.isAdmin(c.user):
		return d, errors.New("Usuário sem permissão para configurar datasets.")
	case d.custom == nil:
		return d, errors.New("Dataset customizado não encontrado: " + in.str("name"))
	}
	return d, nil
}

func (c *call) soapLoadDataset(in *xmlNode) (markup, error) {
	d, err := c.soapCustomDataset(in)
	if err != nil {
		return "", err
	}
	return el("dataset", el("datasetBuilder", d.builder()), el("datasetDescription", d.description), el("datasetImpl", d.source()),
		el("datasetPK", el("companyId", companyID), el("datasetId", d.id)), el("draft", c.datasetDrafts()[d.id]),
		el("serverOffline", d.synchronised()), el("type", d.kind)), nil
}

func soapSaveDataset(create bool) func(*call, *xmlNode) (markup, error) {
	return func(c *call, in *xmlNode) (markup, error) {
		d := customDataset{Description: in.str("description"), Source: in.str("impl")}
		if existing := c.state.Datasets.Custom[in.str("name")]; existing != nil {
			d.Settings = existing.Settings
		}
		return el("dataset", "OK"), c.saveDataset(in.str("name"), d, create)
	}
}

// soapDeleteDataset answers the same whether it removes or only deactivates.
func (c *call) soapDeleteDataset(in *xmlNode) (markup, error) {
	d, err := c.soapCustomDataset(in)
	if err != nil {
		return "", err
	}
	if !c.cfg.removeDatasets {
		c.disableDataset(d)
		return "", nil
	}
	delete(c.state.Datasets.Custom, d.id)
	delete(c.state.Datasets.Disabled, d.id)
	c.addDatasetVersion(c.user, d.id, *d.custom, statusRemoved)
	return "", nil
}

// soapRunDataset leaves the dataset part out when there is no such dataset.
func (c *call) soapRunDataset(in *xmlNode) (markup, error) {
	q := datasetQuery{user: c.user, fields: in.child("fields").texts(), order: in.child("order").texts()}
	for _, item := range in.items("constraints") {
		q.constraints = append(q.constraints, Constraint{
			Field: item.str("fieldName"), Initial: item.str("initialValue"), Final: item.str("finalValue"),
			Type: item.str("contraintType"), Like: item.flag("likeSearch"),
		})
	}
	result, err := c.runForClient(in.str("name"), q)
	if err != nil || result == nil {
		return "", err
	}
	var parts []markup
	for _, column := range result.columns {
		parts = append(parts, el("columns", column))
	}
	for _, row := range result.rows {
		cells := make([]markup, len(row))
		for i, cell := range row {
			cells[i] = soapCell(cell)
		}
		parts = append(parts, el("values", cells))
	}
	return el(`dataset xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"`, parts), nil
}

func soapCell(cell any) markup {
	kind := "string"
	switch cell.(type) {
	case nil:
		return `<value xsi:nil="true"/>`
	case bool:
		kind = "boolean"
	case int, int64:
		kind = "long"
	case float64:
		kind = "double"
	}
	return el(fmt.Sprintf(`value xsi:type="xs:%s"`, kind), datasetCellText(cell))
}
