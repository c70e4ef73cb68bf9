package ged

import (
	"context"
	"slices"
	"sync"

	"github.com/go-fluig/go-fluig/fluig"
)

// newestPage is how many documents are read to see what a folder has gained.
const newestPage = 16

// knownFolders is what [Service.ForManyFolders] remembers of each parent.
type knownFolders struct {
	mu       sync.Mutex
	byParent map[int]*siblings
}

type siblings struct {
	names  map[string]bool // of the folders
	newest int             // every document up to this id has been seen
}

// ForManyFolders returns a service for one job that creates many folders. Its [Service.Mkdir] lists a
// large parent once, and after that reads only the newest documents in it. So it notices a folder that
// someone creates meanwhile, but not one that is renamed or moved there.
func (s *Service) ForManyFolders() *Service {
	return &Service{client: s.client, known: &knownFolders{byParent: map[int]*siblings{}}}
}

// folderNamed returns the id of the parent's folder with that name, or 0.
func (s *Service) folderNamed(ctx context.Context, parentID int, name string) (int, error) {
	if free, err := s.isStillFree(ctx, parentID, name); free || err != nil {
		return 0, err
	}
	docs, err := fluig.Collect(s.List(ctx, parentID))
	if i := slices.IndexFunc(docs, func(doc Document) bool { return doc.Kind == KindFolder && doc.Name == name }); i >= 0 {
		return docs[i].ID, nil
	}
	if s.known != nil && len(docs) > newestPage {
		s.known.add(parentID, docs, name)
	}
	return 0, err
}

// isStillFree is false when only the whole list can tell.
func (s *Service) isStillFree(ctx context.Context, parentID int, name string) (bool, error) {
	newest := s.known.newest(parentID)
	if newest == 0 {
		return false, nil
	}
	page, err := s.page(ctx, parentID, PageOptions{Order: "-documentId", Page: 1, PageSize: newestPage})
	docs := page.Documents
	if err != nil || len(docs) < 2 || docs[len(docs)-1].ID > newest || !slices.IsSortedFunc(docs, func(a, b Document) int { return b.ID - a.ID }) {
		return false, err
	}
	return !s.known.add(parentID, docs, name), nil
}

func (k *knownFolders) newest(parentID int) int {
	if k == nil {
		return 0
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if known := k.byParent[parentID]; known != nil {
		return known.newest
	}
	return 0
}

// add notes documents, and reports whether a folder has had that name.
func (k *knownFolders) add(parentID int, docs []Document, name string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	known := k.byParent[parentID]
	if known == nil {
		known = &siblings{names: map[string]bool{}}
		k.byParent[parentID] = known
	}
	for _, doc := range docs {
		if known.newest = max(known.newest, doc.ID); doc.Kind == KindFolder {
			known.names[doc.Name] = true
		}
	}
	return known.names[name]
}
