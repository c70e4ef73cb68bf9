package datasetapi

import (
	"errors"
	"fmt"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

func installDatasetSOAP(s *web.Router) {
	const who = "companyId username password "
	s.SOAP("ECMDatasetService", "http://ws.dataservice.ecm.technology.totvs.com/",
		web.SOAPOp{Name: "findAllFormulariesDatasets", Parts: who, Handle: soapListDatasets},
		web.SOAPOp{Name: "getAvailableDatasets", Parts: who, Handle: soapDatasetNames},
		web.SOAPOp{Name: "loadDataset", Parts: who + "name", Handle: soapLoadDataset},
		web.SOAPOp{Name: "getDataset", Parts: who + "name fields constraints order", Handle: soapRunDataset},
		web.SOAPOp{Name: "addDataset", Parts: who + "name description impl", Write: true, Handle: soapSaveDataset(true)},
		web.SOAPOp{Name: "updateDataset", Parts: who + "name description impl", Write: true, Handle: soapSaveDataset(false)},
		web.SOAPOp{Name: "deleteDataset", Parts: who + "name", Write: true, Handle: soapDeleteDataset},
	)
}

func soapListDatasets(c *web.Call, _ *xmlnode.Node) (xmlnode.Markup, error) {
	var items []xmlnode.Markup
	for _, d := range c.AllDatasets() {
		var form xmlnode.Markup
		if d.Kind == tabular.DatasetGenerated {
			form = xmlnode.El("documentId", d.Native.FormID)
		}
		items = append(items, xmlnode.El("item", xmlnode.El("companyId", store.CompanyID), xmlnode.El("datasetId", d.ID), form,
			xmlnode.El("mobileOffline", false), xmlnode.El("serverOffline", d.Synchronised()), xmlnode.El("type", d.Kind), xmlnode.El("version", 0)))
	}
	return xmlnode.El("dataset", items), nil
}

func soapDatasetNames(c *web.Call, _ *xmlnode.Node) (xmlnode.Markup, error) {
	var names []string
	for _, d := range c.AllDatasets() {
		names = append(names, d.ID)
	}
	return xmlnode.El("datasets", names), nil
}

// soapCustomDataset finds the dataset that an administrator names.
func soapCustomDataset(c *web.Call, in *xmlnode.Node) (company.DatasetEntry, error) {
	d, _ := c.FindDataset(in.Str("name"))
	switch {
	case !c.IsAdmin(c.User):
		return d, errors.New("Usuário sem permissão para configurar datasets.")
	case d.Custom == nil:
		return d, errors.New("Dataset customizado não encontrado: " + in.Str("name"))
	}
	return d, nil
}

func soapLoadDataset(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	d, err := soapCustomDataset(c, in)
	if err != nil {
		return "", err
	}
	return xmlnode.El("dataset", xmlnode.El("datasetBuilder", d.Builder()), xmlnode.El("datasetDescription", d.Description), xmlnode.El("datasetImpl", d.Source()),
		xmlnode.El("datasetPK", xmlnode.El("companyId", store.CompanyID), xmlnode.El("datasetId", d.ID)), xmlnode.El("draft", c.DatasetDrafts()[d.ID]),
		xmlnode.El("serverOffline", d.Synchronised()), xmlnode.El("type", d.Kind)), nil
}

func soapSaveDataset(create bool) func(*web.Call, *xmlnode.Node) (xmlnode.Markup, error) {
	return func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
		d := store.CustomDataset{Description: in.Str("description"), Source: in.Str("impl")}
		if existing := c.Datasets.Custom[in.Str("name")]; existing != nil {
			d.Settings = existing.Settings
		}
		return xmlnode.El("dataset", "OK"), saveDataset(c, in.Str("name"), d, create)
	}
}

// soapDeleteDataset answers the same whether it removes or only deactivates.
func soapDeleteDataset(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	d, err := soapCustomDataset(c, in)
	if err != nil {
		return "", err
	}
	if !c.Config.RemoveDatasets {
		disableDataset(c, d)
		return "", nil
	}
	delete(c.Datasets.Custom, d.ID)
	delete(c.Datasets.Disabled, d.ID)
	c.AddDatasetVersion(c.User, d.ID, *d.Custom, store.StatusRemoved)
	return "", nil
}

// soapRunDataset leaves the dataset part out when there is no such dataset.
func soapRunDataset(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	q := tabular.Query{User: c.User.Code, Fields: in.Child("fields").Texts(), Order: in.Child("order").Texts()}
	for _, item := range in.Items("constraints") {
		q.Constraints = append(q.Constraints, tabular.Constraint{
			Field: item.Str("fieldName"), Initial: item.Str("initialValue"), Final: item.Str("finalValue"),
			Type: item.Str("contraintType"), Like: item.Flag("likeSearch"),
		})
	}
	result, err := runForClient(c, in.Str("name"), q)
	if err != nil || result == nil {
		return "", err
	}
	var parts []xmlnode.Markup
	for _, column := range result.Columns {
		parts = append(parts, xmlnode.El("columns", column))
	}
	for _, row := range result.Rows {
		cells := make([]xmlnode.Markup, len(row))
		for i, cell := range row {
			cells[i] = soapCell(cell)
		}
		parts = append(parts, xmlnode.El("values", cells))
	}
	return xmlnode.El(`dataset xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"`, parts), nil
}

func soapCell(cell any) xmlnode.Markup {
	kind := "string"
	switch cell.(type) {
	case nil:
		return `<value xsi:nil="true"/>`
	case bool:
		kind = "boolean"
	case int, int64, tabular.Date:
		kind = "long"
	case float64:
		kind = "double"
	}
	return xmlnode.El(fmt.Sprintf(`value xsi:type="xs:%s"`, kind), tabular.CellText(cell))
}
