package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
)

// Values of documentType.
const (
	DocRoot       = "0"
	DocFolder     = "1"
	DocFile       = "2"
	docForm       = "4"
	DocCard       = "5"
	docAttachment = "7"
	DocArticle    = "8"
)

// The first folder, and the distance between two versions.
const (
	RootFolderID   = 1
	DocVersionStep = 1000
)

// GED holds every document. Folders, files, forms, cards and attachments
// share one id space, as they do on Fluig.
type GED struct {
	Documents map[int]*Document
	LastID    int
	Journal   kit.Journal `json:"-"`
}

// Document is one document of any kind.
type Document struct {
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
	StoredAs string `json:",omitempty"` // the file's name on the volume, when it is not Name
	FileLost bool   // the content is gone from the storage volume

	Form   *formDefinition   `json:",omitempty"`
	Values map[string]string `json:",omitempty"` // of a card; child cells are field___N
}

// FileName returns the name of the file on the storage volume. A rename does not change it.
func (d *Document) FileName() string { return cmp.Or(d.StoredAs, d.Name) }

// NewGED returns a store with only the root folder. The offset shifts every later id.
func NewGED(idOffset int) *GED {
	root := &Document{ID: RootFolderID, Version: DocVersionStep, Type: DocRoot, Name: "Raiz"}
	return &GED{Documents: map[int]*Document{RootFolderID: root}, LastID: 19 + idOffset}
}

// Add stores the first version of a document under the next id.
func (g *GED) Add(doc Document, now time.Time) *Document {
	last := g.LastID
	g.Journal.Note(func() { delete(g.Documents, last+1); g.LastID = last })
	g.LastID++
	doc.ID, doc.Version, doc.Created, doc.Modified = g.LastID, DocVersionStep, now, now
	g.Documents[doc.ID] = &doc
	return &doc
}

// Changing is called before a document changes, so that a transaction can take the change back.
func (g *GED) Changing(doc *Document) *Document {
	before := *doc
	g.Journal.Note(func() { *doc = before })
	return doc
}

// AddAttachment stores a file that belongs to a request and to no folder.
func (g *GED) AddAttachment(name string, content []byte, publisher string, now time.Time) *Document {
	return g.Add(Document{Type: docAttachment, Name: name, Content: content, Publisher: publisher}, now)
}

// Document returns nil for an unknown id, and for one that is in the recycle bin or under a folder that is.
func (g *GED) Document(id int) *Document {
	if slices.ContainsFunc(g.Lineage(id), func(d *Document) bool { return d.Recycled }) {
		return nil
	}
	return g.Documents[id]
}

// Lineage returns a document followed by its ancestors. A careless move can close a loop.
func (g *GED) Lineage(id int) []*Document {
	var line []*Document
	for doc := g.Documents[id]; doc != nil && !slices.Contains(line, doc); doc = g.Documents[doc.Parent] {
		line = append(line, doc)
	}
	return line
}

// OfType returns nil unless the document has one of the types.
func (g *GED) OfType(id int, types ...string) *Document {
	if doc := g.Document(id); doc != nil && slices.Contains(types, doc.Type) {
		return doc
	}
	return nil
}

// Folder returns nil unless the id is a folder's.
func (g *GED) Folder(id int) *Document { return g.OfType(id, DocRoot, DocFolder) }

// Where returns the matching documents in id order, those in the recycle bin included.
func (g *GED) Where(match func(*Document) bool) []*Document {
	var docs []*Document
	for _, doc := range g.Documents {
		if match(doc) {
			docs = append(docs, doc)
		}
	}
	slices.SortFunc(docs, func(a, b *Document) int { return cmp.Compare(a.ID, b.ID) })
	return docs
}

// Children returns the contents of a folder, or the cards of a form.
func (g *GED) Children(parent int) []*Document {
	return g.Where(func(d *Document) bool { return d.Parent == parent && !d.Recycled })
}

// Destroy removes a document and what it holds, for good.
func (g *GED) Destroy(doc *Document) {
	delete(g.Documents, doc.ID)
	for _, child := range g.Where(func(d *Document) bool { return d.Parent == doc.ID }) {
		g.Destroy(child)
	}
}

// DayStart drops the time of day, which recorded listings do not have.
func DayStart(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location())
}
