package script

import (
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
)

const folderType, fileType = "1", "2"

func textProperty(bean any, name string) string {
	if value := java.Property(bean, name); value != nil {
		return java.Text(value)
	}
	return ""
}

func intProperty(bean any, name string) int {
	n, _ := strconv.ParseFloat(textProperty(bean, name), 64) // 0 is the id of nothing
	return int(n)
}

func (r *Runtime) document(id int) Document {
	doc, ok := r.env.Host.Document(id)
	if !ok {
		java.Raise("java.lang.Exception", "Documento não encontrado: "+strconv.Itoa(id))
	}
	return doc
}

func (r *Runtime) documentDTO(doc Document) java.Object {
	return java.NewBean("DocumentDto", map[string]any{
		"companyId": r.env.Company, "documentId": doc.ID, "version": doc.Version, "parentDocumentId": doc.Parent, "documentType": doc.Type,
		"documentDescription": doc.Name, "phisicalFile": doc.Name, "phisicalFileSize": float64(len(doc.Content)) / (1 << 20),
		"publisherId": doc.Publisher, "colleagueId": doc.Publisher, "createDate": doc.Created, "activeVersion": true, "expires": false,
	})
}

func newDocAPI(r *Runtime) any {
	host, uploads := r.env.Host, map[string][]byte{}
	publish := func(dto any, kind string, content []byte) (java.Object, error) {
		doc, err := host.SaveDocument(Document{
			Parent: intProperty(dto, "parentDocumentId"), Name: textProperty(dto, "documentDescription"), Type: kind, Publisher: r.userCode(), Content: content,
		})
		return r.documentDTO(doc), err
	}
	members := java.Members{
		"createFolder": func(dto, _, _ any) (java.Object, error) { return publish(dto, folderType, nil) },
		"createDocument": func(dto any, files []any, _, _, _ any) (java.Object, error) {
			return publish(dto, fileType, uploads[textProperty(append(files, nil)[0], "fileName")])
		},
		"copyDocumentToUploadArea": func(id, _ int) []string {
			doc := r.document(id)
			uploads[doc.Name] = doc.Content
			return []string{doc.Name}
		},
		"getDocumentVersion": func(id, _ int) java.Object { return r.documentDTO(r.document(id)) },
		"deleteDocument":     func(id int, _ ...any) { host.DeleteDocument(r.document(id).ID) },
		"getUserPermissions": func(int, int) int { return 3 }, // full: the stand-in keeps no permissions
		"isUserInGroup": func(group string) bool {
			u, _ := host.User(r.userCode())
			return slices.Contains(u.Groups, group)
		},
	}
	for _, class := range []string{"DocumentDto", "Attachment", "DocumentSecurityConfigDto", "ApproverDto", "RelatedDocumentDto"} {
		members["new"+class] = func() java.Object { return java.NewBean(class, nil) }
	}
	return java.NewObject("docAPI", members)
}
