package fluigtest

import (
	"fmt"
	"slices"
)

const (
	documentNamespace = "http://ws.dm.ecm.technology.totvs.com/"
	documentAuth      = "username password companyId "
)

func (s *Server) installDocumentSOAP() {
	s.soap("ECMFolderService", documentNamespace,
		soapOp{name: "getRootFolders", parts: documentAuth + "colleagueId", handle: getRootFolders},
		soapOp{name: "getSubFolders", parts: documentAuth + "documentId colleagueId", handle: getSubFolders},
	)
	const one = documentAuth + "documentId colleagueId"
	s.soap("ECMDocumentService", documentNamespace,
		soapOp{name: "getDocumentContent", parts: one + " documentoVersao nomeArquivo", handle: getDocumentContent},
		soapOp{name: "findRecycledDocuments", parts: documentAuth + "colleagueId", handle: findRecycledDocuments},
		soapOp{name: "moveDocument", parts: documentAuth + "documentIds colleagueId destFolderId", write: true, handle: moveDocument},
		soapOp{name: "updateSimpleDocument", parts: documentAuth + "documentId publisherId documentDescription Attachments", write: true, handle: updateSimpleDocument},
		soapOp{name: "deleteDocument", parts: one, write: true, handle: onBin(false, func(_ *gedStore, d *gedDocument) { d.Recycled = true })},
		soapOp{name: "restoreDocument", parts: one, write: true, handle: onBin(true, func(_ *gedStore, d *gedDocument) { d.Recycled = false })},
		soapOp{name: "destroyDocument", parts: one, write: true, handle: onBin(true, (*gedStore).destroy)},
	)
}

// documentList is empty, with no error, when colleagueId is not a user code.
func (c *call) documentList(part string, in *xmlNode, docs []*gedDocument) (markup, error) {
	var items []markup
	if c.userByCode(in.str("colleagueId")) != nil {
		for _, doc := range docs {
			items = append(items, documentItem(doc))
		}
	}
	return el(part, items), nil
}

func documentItem(doc *gedDocument) markup {
	var descriptor, dataset markup
	if doc.Form != nil {
		descriptor, dataset = el("cardDescription", doc.Form.Descriptor), el("datasetName", doc.Form.Dataset)
	}
	return el("item", descriptor, el("companyId", companyID), dataset, el("documentDescription", doc.Name),
		el("documentId", doc.ID), el("documentType", doc.Type), el("parentDocumentId", doc.Parent),
		el("publisherId", doc.Publisher), el("version", doc.Version))
}

func documentAccepted(doc *gedDocument) (markup, error) {
	return el("result", el("item", el("companyId", companyID), el("documentDescription", doc.Name),
		el("documentId", doc.ID), el("version", doc.Version), el("webServiceMessage", "ok"))), nil
}

// documentRefused is not a fault: only its message tells it from a success.
func documentRefused(reason string) (markup, error) {
	return el("result", el("item", el("companyId", 0), el("documentDescription"),
		el("documentId", 0), el("version", 0), el("webServiceMessage", reason))), nil
}

func getRootFolders(c *call, in *xmlNode) (markup, error) {
	docs := c.state.GED.children(rootFolderID)
	return c.documentList("Document", in, slices.DeleteFunc(docs, func(d *gedDocument) bool { return d.Type != docFolder }))
}

// getSubFolders includes files, despite its name.
func getSubFolders(c *call, in *xmlNode) (markup, error) {
	return c.documentList("Document", in, c.state.GED.children(in.num("documentId")))
}

func findRecycledDocuments(c *call, in *xmlNode) (markup, error) {
	return c.documentList("result", in, c.state.GED.where(func(d *gedDocument) bool { return d.Recycled }))
}

func getDocumentContent(c *call, in *xmlNode) (markup, error) {
	doc := c.state.GED.document(in.num("documentId"))
	if doc == nil || doc.FileLost || doc.Version != in.num("documentoVersao") {
		return el("folder"), nil
	}
	return el("folder", doc.Content), nil
}

// moveDocument lets a folder move into itself, which takes it out of the tree.
func moveDocument(c *call, in *xmlNode) (markup, error) {
	target := c.state.GED.folder(in.num("destFolderId"))
	if target == nil {
		return el("result", "[NOK] - Pasta de destino não encontrada."), nil
	}
	var result string
	for _, id := range in.child("documentIds").texts() {
		doc := c.state.GED.document(atoiOr(id, -1))
		if doc == nil || c.userByCode(in.str("colleagueId")) == nil {
			return el("result", "[NOK] - Usuário sem permissão para mover o documento "+id), nil
		}
		doc.Parent = target.ID
		result += "[OK] - " + id
	}
	return el("result", result), nil
}

// updateSimpleDocument keeps no copy of the earlier content.
func updateSimpleDocument(c *call, in *xmlNode) (markup, error) {
	doc := c.state.GED.ofType(in.num("documentId"), docFile)
	if doc == nil || c.userByCode(in.str("publisherId")) == nil {
		return documentRefused(fmt.Sprintf("O usuário %s não tem permissão para acessar o documento %s.", in.str("publisherId"), in.str("documentId")))
	}
	main, files, err := attachedFiles(in)
	if err != nil {
		return "", err
	}
	doc.Name, doc.Content, doc.Modified = in.str("documentDescription"), formVersion{Files: files}.file(main), c.now()
	doc.Version += docVersionStep
	return documentAccepted(doc)
}

// onBin makes an operation on a document that must be, or must not be, in the recycle bin.
func onBin(recycled bool, change func(*gedStore, *gedDocument)) func(*call, *xmlNode) (markup, error) {
	return func(c *call, in *xmlNode) (markup, error) {
		doc := c.state.GED.Documents[in.num("documentId")]
		if doc == nil || doc.Type == docRoot || doc.Recycled != recycled {
			return documentRefused("Documento não encontrado: " + in.str("documentId"))
		}
		change(c.state.GED, doc)
		return documentAccepted(doc)
	}
}
