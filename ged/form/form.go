// Package form reads and saves Fluig's forms, their cards (records) and the cards' child rows.
//
// Some calls are alike:
//
//   - [Service.Get] gives a form's settings by id, and [Service.Find] by its dataset. [Service.Outline] adds
//     the file names and events, and [Service.Read] the files' content.
//   - [Service.Save] changes some parts and keeps the rest. [Service.Replace] removes what it is not given.
//   - [Service.Create] publishes a form from files, and [Service.Import] from a ZIP.
//   - For a form's fields use [Service.Labels] or [Service.Layout]. [Service.Fields] may leave out those of child tables.
//   - [Service.Cards] lists cards without their child rows, and [Service.Card] reads one with them.
//   - [WithRows] sends child rows with a card or a request. [Service.AddRow] adds one to a card that exists.
package form

import (
	"context"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
)

const (
	api         = "/ecm-forms/api/v2/cardindex"
	maxInFlight = 8
)

var cardIndexService = soap.Service{Path: "/webdesk/ECMCardIndexService", Namespace: wire.Namespace}

// Service works on the forms and cards of one server. It is safe for concurrent
// use, and has at most 8 reads of forms in flight however many callers share it.
type Service struct {
	client    *fluig.Client
	documents *ged.Service
	inFlight  chan struct{}
	unchecked bool
}

// New returns a service that uses client.
func New(client *fluig.Client) *Service {
	return &Service{client: client, documents: ged.New(client), inFlight: make(chan struct{}, maxInFlight)}
}

// Info is a form's metadata.
type Info struct {
	ID         int    `json:"documentId" xml:"documentId"`
	Version    int    `json:"version" xml:"version"`
	Title      string `json:"description" xml:"documentDescription"`
	Dataset    string `json:"dataset" xml:"datasetName"`
	Descriptor string `json:"descriptionField" xml:"cardDescription"` // the field whose value labels each card
	ParentID   int    `json:"parentId" xml:"parentDocumentId"`
}

// File is one of a form's files, byte for byte.
type File struct {
	Name    string `json:"fileName"`
	Content []byte `json:"contentBase64"`
}

// Event is a form's server-side script, such as validateForm.
type Event struct {
	ID   string `json:"eventId" xml:"eventId"`
	Code string `json:"code" xml:"eventDescription"`
}

// Form is a whole form. When it comes from a server, files and events are sorted by name.
type Form struct {
	Info
	// Main names the main HTML file. It is empty when there are several and the server does not say which.
	Main   string  `json:"mainFile"`
	Files  []File  `json:"files"`
	Events []Event `json:"events"`
	// SharedTable makes a new form keep its cards in the table that forms share, instead of in tables of its own.
	// It can never be changed, and a read does not fill it.
	SharedTable bool `json:"-"`
}

// File returns the content of the named file.
func (f Form) File(name string) (content []byte, found bool) {
	if i := slices.IndexFunc(f.Files, func(file File) bool { return file.Name == name }); i >= 0 {
		return f.Files[i].Content, true
	}
	return nil, false
}

// read calls an operation that changes nothing. A null result leaves out empty.
func (s *Service) read(ctx context.Context, operation string, out any, parts ...soap.Part) error {
	s.inFlight <- struct{}{}
	defer func() { <-s.inFlight }()
	err := cardIndexService.Do(ctx, s.client, soap.Call{Effect: fluig.Read, Operation: operation, Parts: soap.Auth(parts...)}, out)
	if soap.IsNullResult(err) {
		return nil
	}
	return err
}

// List returns the forms that the user may see and that have no approvers.
//
// Fluig API: ECMCardIndexService getCardIndexesWithoutApprover
func (s *Service) List(ctx context.Context) ([]Info, error) {
	var answer struct {
		Items []Info `xml:"result>item"`
	}
	err := s.read(ctx, "getCardIndexesWithoutApprover", &answer, soap.Value("colleagueId", soap.UserCode))
	return slices.DeleteFunc(append([]Info{}, answer.Items...), func(i Info) bool { return i.ID == 0 }), err
}

// Get returns a form's metadata. Any other document is [fluig.ErrNotFound].
//
// Fluig API: ECMCardIndexService getActiveCardIndex, else the list
func (s *Service) Get(ctx context.Context, id int) (Info, error) {
	if err := wire.CheckID("form", id); err != nil {
		return Info{}, err
	}
	var answer struct {
		Item struct {
			Info
			Type string `xml:"documentType"`
		} `xml:"cardIndex>item"`
	}
	err := s.read(ctx, "getActiveCardIndex", &answer, soap.Value("documentId", id), soap.Value("colleagueId", soap.UserCode))
	if err != nil && !wire.Answered(err) {
		return Info{}, err
	}
	if item := answer.Item; item.ID == id && item.Type == "4" && item.Dataset != "" {
		return item.Info, nil
	}
	forms, listErr := s.List(ctx)
	if i := slices.IndexFunc(forms, func(f Info) bool { return f.ID == id }); i >= 0 {
		return forms[i], nil
	}
	if listErr != nil {
		return Info{}, listErr
	}
	if code := fluig.CodeOf(err); code == fluig.ErrServer || code == fluig.ErrBadAnswer {
		if _, docErr := s.documents.Get(ctx, id); fluig.CodeOf(docErr) != fluig.ErrNotFound {
			return Info{}, err // it may be a form with approvers, which the list leaves out
		}
	}
	return Info{}, fluig.Errorf(fluig.ErrNotFound, "there is no form %d that this user can see", id)
}
