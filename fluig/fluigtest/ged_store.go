package fluigtest

import (
	"cmp"
	"slices"
	"time"
)

// Values of documentType.
const (
	docRoot       = "0"
	docFolder     = "1"
	docFile       = "2"
	docForm       = "4"
	docCard       = "5"
	docAttachment = "7"
	docArticle    = "8"
)

const (
	rootFolderID   = 1
	docVersionStep = 1000
)

// gedStore holds every document. Folders, files, forms, cards and attachments
// share one id space, as they do on Fluig.
type gedStore struct {
	Documents map[int]*gedDocument
	LastID    int
}

// gedDocument is one document of any kind.
type gedDocument struct {
	ID        int
	Parent    int
	Version   int
	Type      string
	Name      string
	Publisher string // user code
	Created   time.Time
	Modified  time.Time
	Recycled  bool

	Content  []byte // of a file or an attachment
	FileLost bool   // the content is gone from the storage volume

	Form   *formDefinition   `json:",omitempty"`
	Values map[string]string `json:",omitempty"` // of a card; child cells are field___N
}

// newGEDStore returns a store with only the root folder. The offset shifts every later id.
func newGEDStore(idOffset int) *gedStore {
	root := &gedDocument{ID: rootFolderID, Version: docVersionStep, Type: docRoot, Name: "Raiz"}
	return &gedStore{Documents: map[int]*gedDocument{rootFolderID: root}, LastID: 19 + idOffset}
}

// add stores the first version of a document under the next id.
func (g *gedStore) add(doc gedDocument, now time.Time) *gedDocument {
	g.LastID++
	doc.ID, doc.Version, doc.Created, doc.Modified = g.LastID, docVersionStep, now, now
	g.Documents[doc.ID] = &doc
	return &doc
}

// addAttachment stores a file that belongs to a request and to no folder.
func (g *gedStore) addAttachment(name string, content []byte, publisher string, now time.Time) *gedDocument {
	return g.add(gedDocument{Type: docAttachment, Name: name, Content: content, Publisher: publisher}, now)
}

// document returns nil for an unknown id, and for one that is in the recycle bin or under a folder that is.
func (g *gedStore) document(id int) *gedDocument {
	if slices.ContainsFunc(g.lineage(id), func(d *gedDocument) bool { return d.Recycled }) {
		return nil
	}
	return g.Documents[id]
}

// lineage returns a document followed by its ancestors. A careless move can close a loop.
func (g *gedStore) lineage(id int) []*gedDocument {
	var line []*gedDocument
	for doc := g.Documents[id]; doc != nil && !slices.Contains(line, doc); doc = g.Documents[doc.Parent] {
		line = append(line, doc)
	}
	return line
}

func (g *gedStore) ofType(id int, types ...string) *gedDocument {
	if doc := g.document(id); doc != nil && slices.Contains(types, doc.Type) {
		return doc
	}
	return nil
}

func (g *gedStore) folder(id int) *gedDocument { return g.ofType(id, docRoot, docFolder) }

// where returns the matching documents in id order, those in the recycle bin included.
func (g *gedStore) where(match func(*gedDocument) bool) []*gedDocument {
	var docs []*gedDocument
	for _, doc := range g.Documents {
		if match(doc) {
			docs = append(docs, doc)
		}
	}
	slices.SortFunc(docs, func(a, b *gedDocument) int { return cmp.Compare(a.ID, b.ID) })
	return docs
}

// children returns the contents of a folder, or the cards of a form.
func (g *gedStore) children(parent int) []*gedDocument {
	return g.where(func(d *gedDocument) bool { return d.Parent == parent && !d.Recycled })
}

// destroy removes a document and what it holds, for good.
func (g *gedStore) destroy(doc *gedDocument) {
	delete(g.Documents, doc.ID)
	for _, child := range g.where(func(d *gedDocument) bool { return d.Parent == doc.ID }) {
		g.destroy(child)
	}
}

// dayStart drops the time of day, which recorded listings do not have.
func dayStart(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location())
}
