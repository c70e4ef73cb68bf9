package gedapi

import (
	"errors"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

const maxFormFields = 1000

func installForms(s *web.Router) {
	const one = documentAuth + "documentId"
	s.SOAP("ECMCardIndexService", documentNamespace,
		web.SOAPOp{Name: "getCardIndexesWithoutApprover", Parts: documentAuth + "colleagueId", Handle: func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
			return documentList(c, "result", in, c.GED.Forms())
		}},
		web.SOAPOp{Name: "getActiveCardIndex", Parts: one + " colleagueId", Handle: getActiveCardIndex},
		web.SOAPOp{Name: "getCustomizationEvents", Parts: one, Handle: onFormVersion(eventItems)},
		web.SOAPOp{Name: "getAttachmentsList", Parts: one, Handle: onFormVersion(fileNameItems)},
		web.SOAPOp{Name: "getFormFields", Parts: one, Handle: onFormVersion(fieldItems)},
		web.SOAPOp{Name: "getCardIndexContent", Parts: one + " colleagueId version nomeArquivo", Handle: getCardIndexContent},
		web.SOAPOp{
			Name: "createSimpleCardIndexWithDatasetPersisteType", Write: true, Handle: createCardIndex,
			Parts: documentAuth + "parentDocumentId publisherId documentDescription cardDescription datasetName Attachments customEvents persistenceType",
		},
		web.SOAPOp{
			Name: "updateSimpleCardIndexWithDatasetAndGeneralInfo", Write: true, Handle: updateCardIndex,
			Parts: one + " publisherId cardDescription descriptionField datasetName Attachments customEvents generalInfo",
		},
	)
	installFormREST(s)
	installCards(s)
}

// getActiveCardIndex does not check that the document is a form.
func getActiveCardIndex(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	var docs []*store.Document
	if doc := c.GED.Document(in.Num("documentId")); doc != nil {
		docs = append(docs, doc)
	}
	return documentList(c, "cardIndex", in, docs)
}

// onFormVersion answers an empty list, and no error, for an id that is not a form's.
func onFormVersion(items func(store.FormVersion) []xmlnode.Markup) func(*web.Call, *xmlnode.Node) (xmlnode.Markup, error) {
	return func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
		if form := c.GED.Form(in.Num("documentId")); form != nil {
			return xmlnode.El("result", items(form.Current())), nil
		}
		return xmlnode.El("result"), nil
	}
}

func eventItems(v store.FormVersion) (items []xmlnode.Markup) {
	for _, event := range v.Events {
		items = append(items, xmlnode.El("item", xmlnode.El("eventDescription", event.Code), xmlnode.El("eventId", event.ID), xmlnode.El("eventVersAnt", false)))
	}
	return items
}

func fileNameItems(v store.FormVersion) (items []xmlnode.Markup) {
	for _, file := range v.Files {
		items = append(items, xmlnode.El("item", file.Name))
	}
	return items
}

// fieldItems leaves out the fields of child tables.
func fieldItems(v store.FormVersion) (items []xmlnode.Markup) {
	for _, field := range v.Fields {
		if field.Table == "" {
			items = append(items, xmlnode.El("item", field.Name))
		}
	}
	return items
}

// getCardIndexContent answers a wrong name or version as it does an empty file.
func getCardIndexContent(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	form := c.GED.Form(in.Num("documentId"))
	if form == nil || c.UserByCode(in.Str("colleagueId")) == nil {
		return xmlnode.El("folder"), nil
	}
	return xmlnode.El("folder", form.Form.Versions[in.Num("version")].File(in.Str("nomeArquivo"))), nil
}

// attachedFiles takes the last principal file as the main one, and with none, the first file.
func attachedFiles(in *xmlnode.Node) (main string, files []store.FormFile, err error) {
	for _, item := range in.Items("Attachments") {
		content, err := item.Binary("filecontent")
		if err != nil {
			return "", nil, err
		}
		files = append(files, store.FormFile{Name: item.Str("fileName"), Content: content})
		if main == "" || item.Flag("principal") {
			main = item.Str("fileName")
		}
	}
	return main, files, nil
}

func postedForm(in *xmlnode.Node) (content store.FormVersion, hasForm bool, err error) {
	main, files, err := attachedFiles(in)
	var events []store.FormEvent
	for _, item := range in.Items("customEvents") {
		events = append(events, store.FormEvent{ID: item.Str("eventId"), Code: store.StoredText(item.Str("eventDescription"))})
	}
	content, hasForm = store.NewFormVersion(main, files, events)
	return content, hasForm, err
}

// checkNewForm gives the reason to refuse a form. A repeated title is none.
func checkNewForm(c *web.Call, doc store.Document, dataset string, content store.FormVersion, hasForm bool) error {
	switch {
	case c.GED.Folder(doc.Parent) == nil:
		return errors.New("Documento Pai Inválido")
	case c.UserByCode(doc.Publisher) == nil:
		return errors.New("Publicador não encontrado: " + doc.Publisher)
	case !hasForm:
		return errors.New("O arquivo principal não possui a tag form.")
	case len(content.Fields) > maxFormFields:
		return errors.New("O formulário possui mais de 1000 campos.")
	case dataset != "" && c.GED.FormByDataset(dataset) != nil:
		return errors.New("Já existe um dataset com o nome " + dataset)
	}
	return nil
}

func createCardIndex(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	content, hasForm, err := postedForm(in)
	if err != nil {
		return "", err
	}
	doc := store.Document{Parent: in.Num("parentDocumentId"), Name: in.Str("documentDescription"), Publisher: in.Str("publisherId")}
	if reason := checkNewForm(c, doc, in.Str("datasetName"), content, hasForm); reason != nil {
		return documentRefused(reason.Error())
	}
	return documentAccepted(c.GED.AddForm(doc, in.Str("datasetName"), in.Str("cardDescription"), content, c.Now()))
}

// updateCardIndex merges nothing: what is left out or blank is gone. Here cardDescription is the title.
func updateCardIndex(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	form := c.GED.Form(in.Num("documentId"))
	if form == nil {
		return documentRefused("Documento não encontrado: " + in.Str("documentId"))
	}
	if c.UserByCode(in.Str("publisherId")) == nil {
		return documentRefused("Publicador não encontrado: " + in.Str("publisherId"))
	}
	content, _, err := postedForm(in)
	if err != nil {
		return "", err
	}
	form.Name, form.Form.Descriptor, form.Form.Dataset = in.Str("cardDescription"), in.Str("descriptionField"), in.Str("datasetName")
	saveForm(c, form, content, in.Child("generalInfo").Str("versionOption"))
	return documentAccepted(form)
}

// saveForm overwrites the current version unless the option is 2.
func saveForm(c *web.Call, form *store.Document, content store.FormVersion, versionOption string) {
	if versionOption == "2" {
		form.Version += store.DocVersionStep
	}
	form.Form.Versions[form.Version], form.Modified = content, c.Now()
}
