package fluigtest

import (
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

// JWT opens a session for a login, without a password, and returns its token.
func (s *Server) JWT(login string) (token string) {
	s.control(func() { token = s.company.NewJWT(login) })
	return token
}

// Cookies opens a session for a login, without a password, and returns what a
// cookie command would print.
func (s *Server) Cookies(login string) (header string) {
	s.control(func() {
		header = company.SessionCookie + "=" + s.company.NewSession(login) + "; " + company.JWTCookie + "=" + s.company.NewJWT(login)
	})
	return header
}

// ExpireSessions ends every session, JWT and SOAP token.
func (s *Server) ExpireSessions() { s.control(s.company.ExpireSessions) }

// SetPassword changes every user's password, in RM too. Open sessions go on.
func (s *Server) SetPassword(password string) { s.control(func() { s.company.Password = password }) }

// AddDataset stores a custom dataset as the administrator, without checking it.
// If there is one with that id, it gets a new version.
func (s *Server) AddDataset(id, source string) {
	s.control(func() {
		d := store.CustomDataset{Description: id}
		if existing := s.company.Datasets.Custom[id]; existing != nil {
			d = *existing
		}
		d.Source = source
		s.company.PublishDataset(s.company.UserByLogin(store.AdminLogin), id, d)
	})
}

// AddDatasetDraft leaves an unpublished edit on a dataset, as a colleague would.
func (s *Server) AddDatasetDraft(id, source string) {
	s.control(func() {
		s.company.AddDatasetVersion(s.company.UserByCode(company.CodeAna), id, store.CustomDataset{Description: id, Source: source}, store.StatusDraft)
	})
}

// AddFolder stores a folder and returns its id. The root folder is 1.
func (s *Server) AddFolder(parentID int, name string) int {
	return s.addDocument(store.Document{Parent: parentID, Type: store.DocFolder, Name: name})
}

// AddFile stores a file in a folder and returns its id. The name is not checked.
func (s *Server) AddFile(parentID int, name string, content []byte) int {
	return s.addDocument(store.Document{Parent: parentID, Type: store.DocFile, Name: name, Content: content})
}

func (s *Server) addDocument(doc store.Document) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	doc.Publisher = store.AdminCode
	return s.company.State.GED.Add(doc, s.company.Now()).ID
}

// LoseFile makes a document's content disappear from the storage volume, while its metadata stays.
func (s *Server) LoseFile(id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if doc := s.company.GED.Document(id); doc != nil {
		doc.FileLost = true
	}
}

// RunJobs runs the deferred service tasks now. Otherwise they wait 20 seconds on the stand-in's clock, as on a real server.
func (s *Server) RunJobs() {
	s.control(func() {
		engine := s.company.Engine()
		engine.Prompt = true
		engine.RunJobs()
	})
}

// AddRequests adds n copies of the sample request 109 to the process "compras",
// each with a card of its own, for tests and benchmarks that need volume.
func (s *Server) AddRequests(n int) error { return s.CopyRequest(109, n) }

// CopyRequest adds n copies of a request that has a form, with its history and dates.
func (s *Server) CopyRequest(number, n int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := &s.company.BPM
	sample, err := requests.Request(number)
	if err != nil {
		return err
	}
	values := s.company.GED.CardValues(sample.CardID)
	for range n {
		r := sample.Clone()
		r.Number, r.CardID = requests.LastNumber+1, s.company.GED.CreateCard(r.FormID, values, r.Requester, r.Start)
		r.Attachments[0].DocumentID = r.CardID
		requests.Put(r)
	}
	return nil
}
