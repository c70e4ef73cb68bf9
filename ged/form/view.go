package form

import (
	"context"
	"errors"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// View says what [Service.ViewURL] shows: a document with its version, or a request.
type View struct {
	DocumentID int    `url:"documentId,omitempty"`
	Version    int    `url:"documentVersionId,omitempty"`
	ProcessID  string `url:"processId,omitempty"`
	Request    int    `url:"processInstanceId,omitempty"`
	Movement   int    `url:"currentMovto,omitempty"`
	TaskUser   string `url:"taskUserId,omitempty"` // user code
	Editable   *bool  `url:"editable,omitempty"`
	AsManager  *bool  `url:"managerMode,omitempty"`
	Mobile     *bool  `url:"mobile,omitempty"`
}

// ViewURL returns the address of a rendered form. It holds an access token, so treat it as a password.
//
// Fluig API: GET /ecm-forms/api/v2/cardindex/html
func (s *Service) ViewURL(ctx context.Context, view View) (string, error) {
	byDocument := view.DocumentID > 0 && view.Version > 0 && view.Request == 0 && view.ProcessID == ""
	byRequest := view.Request > 0 && view.DocumentID == 0 && view.Version == 0
	if !byDocument && !byRequest {
		return "", fluig.Errorf(fluig.ErrInvalid, "give either a document id with its version, or a request number with its process")
	}
	req := fluig.Request{Effect: fluig.Read, Path: api + "/html", Query: view, Accept: "text/plain"}
	body, err := s.client.Bytes(ctx, req)
	address := strings.TrimSpace(string(body))
	if err == nil && address == "" {
		err = s.client.BadAnswer(req, errors.New("it is empty"))
	}
	return address, err
}
