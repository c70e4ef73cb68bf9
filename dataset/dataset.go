// Package dataset runs Fluig's datasets and manages their scripts.
//
// [Service.Run] streams rows, and [Scan] reads them into structs. The other
// methods list, read, save, restore, switch and delete datasets. Every write
// is sent once and then read back.
//
// Some calls are alike:
//
//   - [Service.Run] gives a dataset's rows, [Service.Read] its script, and [Service.Get] only its settings.
//   - [Service.QuerySQL] and [Service.RunScript] save a scratch dataset, so they count as writes. Prefer Run where a dataset exists.
//   - [Service.SetActive] can be reversed. [Service.Delete] and [Service.Convert] cannot.
package dataset

import (
	"net/http"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// Service works on the datasets of one server. It is safe for concurrent use.
type Service struct {
	client *fluig.Client
}

// New returns a service that sends its requests through client.
func New(client *fluig.Client) *Service { return &Service{client: client} }

var soapService = soap.Service{Path: "/webdesk/ECMDatasetService", Namespace: "http://ws.dataservice.ecm.technology.totvs.com/"}

// soapParts starts with the company, unlike most of Fluig's services.
func soapParts(parts ...soap.Part) []soap.Part {
	return append([]soap.Part{
		soap.Value("companyId", soap.Company), soap.Value("username", soap.Login), soap.Value("password", soap.Password),
	}, parts...)
}

// checkID is needed because Fluig reads a blank id as "every dataset".
func checkID(id string) error {
	if strings.TrimSpace(id) == "" {
		return fluig.Errorf(fluig.ErrInvalid, "the dataset id is empty")
	}
	return nil
}

func routeAbsent(err error) bool {
	status := fluig.StatusOf(err)
	return status == http.StatusNotFound || status == http.StatusMethodNotAllowed
}
