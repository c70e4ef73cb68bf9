package fluigtest

// AddFolder stores a folder and returns its id. The root folder is 1.
func (s *Server) AddFolder(parentID int, name string) int {
	return s.addDocument(gedDocument{Parent: parentID, Type: docFolder, Name: name})
}

// AddFile stores a file in a folder and returns its id. The name is not checked.
func (s *Server) AddFile(parentID int, name string, content []byte) int {
	return s.addDocument(gedDocument{Parent: parentID, Type: docFile, Name: name, Content: content})
}

func (s *Server) addDocument(doc gedDocument) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	doc.Publisher = UserCode
	return s.state.GED.add(doc, s.now()).ID
}

// LoseFile makes a document's content disappear from the storage volume, while its metadata stays.
func (s *Server) LoseFile(id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if doc := s.state.GED.document(id); doc != nil {
		doc.FileLost = true
	}
}
