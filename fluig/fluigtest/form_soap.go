package fluigtest

import (
	"errors"
)

const maxFormFields = 1000

func (s *Server) installForms() {
	const one = documentAuth + "documentId"
	s.soap("ECMCardIndexService", documentNamespace,
		soapOp{name: "getCardIndexesWithoutApprover", parts: documentAuth + "colleagueId", handle: func(c *call, in *xmlNode) (markup, error) {
			return c.documentList("result", in, c.state.GED.forms())
		}},
		soapOp{name: "getActiveCardIndex", parts: one + " colleagueId", handle: getActiveCardIndex},
		soapOp{name: "getCustomizationEvents", parts: one, handle: onFormVersion(eventItems)},
		soapOp{name: "getAttachmentsList", parts: one, handle: onFormVersion(fileNameItems)},
		soapOp{name: "getFormFields", parts: one, handle: onFormVersion(fieldItems)},
		soapOp{name: "getCardIndexContent", parts: one + " colleagueId version nomeArquivo", handle: getCardIndexContent},
		soapOp{
			name: "createSimpleCardIndexWithDatasetPersisteType", write: true, handle: createCardIndex,
			parts: documentAuth + "parentDocumentId publisherId documentDescription cardDescription datasetName Attachments customEvents persistenceType",
		},
		soapOp{
			name: "updateSimpleCardIndexWithDatasetAndGeneralInfo", write: true, handle: updateCardIndex,
			parts: one + " publisherId cardDescription descriptionField datasetName Attachments customEvents generalInfo",
		},
	)
	s.installFormREST()
	s.installCards()
	s.addNatives(s.formDatasets)
}

// getActiveCardIndex does not check that the document is a form.
func getActiveCardIndex(c *call, in *xmlNode) (markup, error) {
	var docs []*gedDocument
	if doc := c.state.GED.document(in.num("documentId")); doc != nil {
		docs = append(docs, doc)
	}
	return c.documentList("cardIndex", in, docs)
}

// onFormVersion answers an empty list, and no error, for an id that is not a form's.
func onFormVersion(items func(formVersion) []markup) func(*call, *xmlNode) (markup, error) {
	return func(c *call, in *xmlNode) (markup, error) {
		if form := c.state.GED.form(in.num("documentId")); form != nil {
			return el("result", items(form.current())), nil
		}
		return el("result"), nil
	}
}

func eventItems(v formVersion) (items []markup) {
	for _, event := range v.Events {
		items = append(items, el("item", el("eventDescription", event.Code), el("eventId", event.ID), el("eventVersAnt", false)))
	}
	return items
}

func fileNameItems(v formVersion) (items []markup) {
	for _, file := range v.Files {
		items = append(items, el("item", file.Name))
	}
	return items
}

// fieldItems leaves out the fields of child tables.
func fieldItems(v formVersion) (items []markup) {
	for _, field := range v.Fields {
		if field.Table == "" {
			items = append(items, el("item", field.Name))
		}
	}
	return items
}

// getCardIndexContent answers a wrong name or version as it does an empty file.
func getCardIndexContent(c *call, in *xmlNode) (markup, error) {
	form := c.state.GED.form(in.num("documentId"))
	if form == nil || c.userByCode(in.str("colleagueId")) == nil {
		return el("folder"), nil
	}
	return el("folder", form.Form.Versions[in.num("version")].file(in.str("nomeArquivo"))), nil
}

// attachedFiles takes the last principal file as the main one, and with none, the first file.
func attachedFiles(in *xmlNode) (main string, files []formFile, err error) {
	for _, item := range in.items("Attachments") {
		content, err := item.binary("filecontent")
		if err != nil {
			return "", nil, err
		}
		files = append(files, formFile{item.str("fileName"), content})
		if main == "" || item.flag("principal") {
			main = item.str("fileName")
		}
	}
	return main, files, nil
}

func postedForm(in *xmlNode) (content formVersion, hasForm bool, err error) {
	main, files, err := attachedFiles(in)
	var events []formEvent
	for _, item := range in.items("customEvents") {
		events = append(events, formEvent{item.str("eventId"), storedText(item.str("eventDescription"))})
	}
	content, hasForm = newFormVersion(main, files, events)
	return content, hasForm, err
}

// checkNewForm gives the reason to refuse a form. A repeated title is none.
func (c *call) checkNewForm(doc gedDocument, dataset string, content formVersion, hasForm bool) error {
	switch {
	case c.state.GED.folder(doc.Parent) == nil:
		return errors.New("Documento Pai Inválido")
	case c.userByCode(doc.Publisher) == nil:
		return errors.New("Publicador não encontrado: " + doc.Publisher)
	case !hasForm:
		return errors.New("O arquivo principal não possui a tag form.")
	case len(content.Fields) > maxFormFields:
		return errors.New("O formulário possui mais de 1000 campos.")
	case dataset != "" && c.state.GED.formByDataset(dataset) != nil:
		return errors.New("Já existe um dataset com o nome " + dataset)
	}
	return nil
}

func createCardIndex(c *call, in *xmlNode) (markup, error) {
	content, hasForm, err := postedForm(in)
	if err != nil {
		return "", err
	}
	doc := gedDocument{Parent: in.num("parentDocumentId"), Name: in.str("documentDescription"), Publisher: in.str("publisherId")}
	if reason := c.checkNewForm(doc, in.str("datasetName"), content, hasForm); reason != nil {
		return documentRefused(reason.Error())
	}
	return documentAccepted(c.state.GED.addForm(doc, in.str("datasetName"), in.str("cardDescription"), content, c.now()))
}

// updateCardIndex merges nothing: what is left out or blank is gone. Here cardDescription is the title.
func updateCardIndex(c *call, in *xmlNode) (markup, error) {
	form := c.state.GED.form(in.num("documentId"))
	if form == nil {
		return documentRefused("Documento não encontrado: " + in.str("documentId"))
	}
	if c.userByCode(in.str("publisherId")) == nil {
		return documentRefused("Publicador não encontrado: " + in.str("publisherId"))
	}
	content, _, err := postedForm(in)
	if err != nil {
		return "", err
	}
	form.Name, form.Form.Descriptor, form.Form.Dataset = in.str("cardDescription"), in.str("descriptionField"), in.str("datasetName")
	c.saveForm(form, content, in.child("generalInfo").str("versionOption"))
	return documentAccepted(form)
}

// saveForm overwrites the current version unless the option is 2.
func (c *call) saveForm(form *gedDocument, content formVersion, versionOption string) {
	if versionOption == "2" {
		form.Version += docVersionStep
	}
	form.Form.Versions[form.Version], form.Modified = content, c.now()
}
