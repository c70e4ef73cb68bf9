package admin

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// ServiceTest is what a registered REST service answered to Fluig.
type ServiceTest struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Status int    `json:"status"` // 0 if the call never left Fluig
	Answer string `json:"answer"` // its start, with secrets masked
}

// TestService has Fluig call the test address of a registered REST service, with the credentials that it stores.
// A service that fails is no error here: see OK.
//
// Fluig API: GET /api/public/2.0/authorize/client/test
func (s *Service) TestService(ctx context.Context, name string) (ServiceTest, error) {
	if err := required("the name of the service", name); err != nil {
		return ServiceTest{}, err
	}
	req := fluig.Request{Effect: fluig.Run, Path: "/api/public/2.0/authorize/client/test", Query: url.Values{"serviceCode": {name}}}
	var answer struct {
		Content *struct {
			HTTPStatusResult fluig.Int
			Result           fluig.Text
		}
	}
	if err := s.client.JSON(ctx, req, &answer); err != nil {
		return ServiceTest{}, err
	}
	if answer.Content == nil {
		return ServiceTest{}, s.client.BadAnswer(req, errors.New("it has no content"))
	}
	status := int(answer.Content.HTTPStatusResult)
	words := strings.Fields(servertext.Clean(s.mask(string(answer.Content.Result))))
	for i, word := range words {
		words[i] = servertext.MaskURL(word)
	}
	return ServiceTest{name, status >= http.StatusOK && status < http.StatusMultipleChoices, status, strings.Join(words, " ")}, nil
}
