package gedapi

import (
	"fmt"
	"slices"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

const (
	documentNamespace = "http://ws.dm.ecm.technology.totvs.com/"
	documentAuth      = "username password companyId "
)

func installDocumentSOAP(s *web.Router) {
	s.SOAP("ECMFolderService", documentNamespace,
		web.SOAPOp{Name: "getRootFolders", Parts: documentAuth + "colleagueId", Handle: getRootFolders},
		web.SOAPOp{Name: "getSubFolders", Parts: documentAuth + "documentId colleagueId", Handle: getSubFolders},
	)
	const one = documentAuth + "documentId colleagueId"
	s.SOAP("ECMDocumentService", documentNamespace,
		web.SOAPOp{Name: "getDocumentContent", Parts: one + " documentoVersao nomeArquivo", Handle: getDocumentContent},
		web.SOAPOp{Name: "findRecycledDocuments", Parts: documentAuth + "colleagueId", Handle: findRecycledDocuments},
		web.SOAPOp{Name: "moveDocument", Parts: documentAuth + "documentIds colleagueId destFolderId", Write: true, Handle: moveDocument},
		web.SOAPOp{Name: "updateSimpleDocument", Parts: documentAuth + "documentId publisherId documentDescription Attachments", Write: true, Handle: updateSimpleDocument},
		web.SOAPOp{Name: "deleteDocument", Parts: one, Write: true, Handle: onBin(false, func(_ *store.GED, d *store.Document) { d.Recycled = true })},
		web.SOAPOp{Name: "restoreDocument", Parts: one, Write: true, Handle: onBin(true, func(_ *store.GED, d *store.Document) { d.Recycled = false })},
		web.SOAPOp{Name: "destroyDocument", Parts: one, Write: true, Handle: onBin(true, (*store.GED).Destroy)},
	)
}

// documentList is empty, with no error, when colleagueId is not a user code.
func documentList(c *web.Call, part string, in *xmlnode.Node, docs []*store.Document) (xmlnode.Markup, error) {
	var items []xmlnode.Markup
	if c.UserByCode(in.Str("colleagueId")) != nil {
		for _, doc := range docs {
			items = append(items, documentItem(doc))
		}
	}
	return xmlnode.El(part, items), nil
}

func documentItem(doc *store.Document) xmlnode.Markup {
	var descriptor, dataset xmlnode.Markup
	if doc.Form != nil {
		descriptor, dataset = xmlnode.El("cardDescription", doc.Form.Descriptor), xmlnode.El("datasetName", doc.Form.Dataset)
	}
	return xmlnode.El("item", descriptor, xmlnode.El("companyId", store.CompanyID), dataset, xmlnode.El("documentDescription", doc.Name),
		xmlnode.El("documentId", doc.ID), xmlnode.El("documentType", doc.Type), xmlnode.El("parentDocumentId", doc.Parent),
		xmlnode.El("publisherId", doc.Publisher), xmlnode.El("version", doc.Version))
}

func documentAccepted(doc *store.Document) (xmlnode.Markup, error) {
	return xmlnode.El("result", xmlnode.El("item", xmlnode.El("companyId", store.CompanyID), xmlnode.El("documentDescription", doc.Name),
		xmlnode.El("documentId", doc.ID), xmlnode.El("version", doc.Version), xmlnode.El("webServiceMessage", "ok"))), nil
}

// documentRefused is not a fault: only its message tells it from a success.
func documentRefused(reason string) (xmlnode.Markup, error) {
	return xmlnode.El("result", xmlnode.El("item", xmlnode.El("companyId", 0), xmlnode.El("documentDescription"),
		xmlnode.El("documentId", 0), xmlnode.El("version", 0), xmlnode.El("webServiceMessage", reason))), nil
}

func getRootFolders(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	docs := c.GED.Children(store.RootFolderID)
	return documentList(c, "Document", in, slices.DeleteFunc(docs, func(d *store.Document) bool { return d.Type != store.DocFolder }))
}

// getSubFolders includes files, despite its name.
func getSubFolders(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	return documentList(c, "Document", in, c.GED.Children(in.Num("documentId")))
}

func findRecycledDocuments(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	return documentList(c, "result", in, c.GED.Where(func(d *store.Document) bool { return d.Recycled }))
}

func getDocumentContent(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	doc := c.GED.Document(in.Num("documentId"))
	if doc == nil || doc.FileLost || doc.Version != in.Num("documentoVersao") {
		return xmlnode.El("folder"), nil
	}
	return xmlnode.El("folder", doc.Content), nil
}

// moveDocument lets a folder move into itself, which takes it out of the tree.
func moveDocument(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	target := c.GED.Folder(in.Num("destFolderId"))
	if target == nil {
		return xmlnode.El("result", "[NOK] - Pasta de destino não encontrada."), nil
	}
	var result string
	for _, id := range in.Child("documentIds").Texts() {
		doc := c.GED.Document(kit.AtoiOr(id, -1))
		if doc == nil || c.UserByCode(in.Str("colleagueId")) == nil {
			return xmlnode.El("result", "[NOK] - Usuário sem permissão para mover o documento "+id), nil
		}
		doc.Parent = target.ID
		result += "[OK] - " + id
	}
	return xmlnode.El("result", result), nil
}

// updateSimpleDocument keeps no copy of the earlier content.
func updateSimpleDocument(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	doc := c.GED.OfType(in.Num("documentId"), store.DocFile)
	if doc == nil || c.UserByCode(in.Str("publisherId")) == nil {
		return documentRefused(fmt.Sprintf("O usuário %s não tem permissão para acessar o documento %s.", in.Str("publisherId"), in.Str("documentId")))
	}
	main, files, err := attachedFiles(in)
	if err != nil {
		return "", err
	}
	doc.Name, doc.Content, doc.Modified = in.Str("documentDescription"), store.FormVersion{Files: files}.File(main), c.Now()
	doc.StoredAs = main
	doc.Version += store.DocVersionStep
	return documentAccepted(doc)
}

// onBin makes an operation on a document that must be, or must not be, in the recycle bin.
func onBin(recycled bool, change func(*store.GED, *store.Document)) func(*web.Call, *xmlnode.Node) (xmlnode.Markup, error) {
	return func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
		doc := c.GED.Documents[in.Num("documentId")]
		if doc == nil || doc.Type == store.DocRoot || doc.Recycled != recycled {
			return documentRefused("Documento não encontrado: " + in.Str("documentId"))
		}
		change(c.GED, doc)
		return documentAccepted(doc)
	}
}
