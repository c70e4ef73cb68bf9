package dataset

import (
	"context"
	"iter"
	"net/url"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// Type says where a dataset's rows come from.
type Type string

// The types. Only a Custom dataset has a script that can be edited.
const (
	Builtin   Type = "BUILTIN"   // Fluig's own tables
	Generated Type = "GENERATED" // made by Fluig, as for each form
	Custom    Type = "CUSTOM"
)

// Info describes a dataset.
type Info struct {
	ID          string `json:"datasetId"`
	Description string `json:"datasetDescription"`
	Type        Type   `json:"type"`
	Active      bool   `json:"active"`
	Draft       bool   `json:"draft"` // someone has unpublished edits

	// Synchronized means that Fluig serves a stored copy, which a job refreshes.
	Synchronized bool       `json:"serverOffline"`
	SyncInterval fluig.Int  `json:"updateInterval"`
	LastReset    fluig.Time `json:"lastReset"`
	LastSync     fluig.Time `json:"lastRemoteSync"`
	LastJob      fluig.Text `json:"jobLastExecution"` // as the control panel shows it; "-" for none
	NextJob      fluig.Text `json:"jobNextExecution"`
	SyncSuccess  bool       `json:"syncStatusSuccess"`
	SyncWarning  bool       `json:"syncStatusWarning"`
	SyncError    bool       `json:"syncStatusError"`
	SyncDetails  string     `json:"syncDetails"`

	Dependency any    `json:"dependency,omitempty"`  // with ListOptions.Dependencies, as the server gives it
	Source     string `json:"datasetImpl,omitempty"` // with ListOptions.Sources

	stateUnknown bool // from the SOAP list, which has only ids and types
}

// ListOptions narrows [Service.List]. The zero value matches every dataset.
type ListOptions struct {
	IDs          []string
	Search       string // part of the id or description
	Types        []Type
	Sources      bool // fill in each custom dataset's Source, which is far quicker than a Read for each
	Dependencies bool
}

func (o ListOptions) query() url.Values {
	q := url.Values{"datasetId": o.IDs, "order": {"datasetId"}, "pageSize": {"500"}}
	for _, t := range o.Types {
		q.Add("type", string(t))
	}
	if o.Search != "" {
		q.Set("search", o.Search)
	}
	if o.Sources {
		q.Add("expand", "datasetImpl")
	}
	if o.Dependencies {
		q.Add("expand", "dependency")
	}
	return q
}

// List yields the matching datasets, fetching pages as the loop advances.
// An error ends the sequence.
//
// Fluig API: GET /dataset/api/v2/datasets, else SOAP findAllFormulariesDatasets
func (s *Service) List(ctx context.Context, opts ListOptions) iter.Seq2[Info, error] {
	return func(yield func(Info, error) bool) {
		for info, err := range s.listed(ctx, opts) {
			// With a draft pending, the list may hold either the draft or the published script.
			if err == nil && opts.Sources && info.Type == Custom && (info.Source == "" || info.Draft) {
				var stored definition
				stored, err = s.load(ctx, info.ID)
				info.Source, info.Description = stored.source, stored.description
			}
			if !yield(info, err) || err != nil {
				return
			}
		}
	}
}

func (s *Service) listed(ctx context.Context, opts ListOptions) iter.Seq2[Info, error] {
	return func(yield func(Info, error) bool) {
		first := true
		for info, err := range fluig.Pages[Info](ctx, s.client, "/dataset/api/v2/datasets", opts.query()) {
			if first && routeAbsent(err) {
				s.listBySOAP(ctx, opts, yield)
				return
			}
			if first = false; !yield(info, err) {
				return
			}
		}
	}
}

func (s *Service) listBySOAP(ctx context.Context, opts ListOptions, yield func(Info, error) bool) {
	var reply struct {
		Items []struct {
			ID            string `xml:"datasetId"`
			Type          Type   `xml:"type"`
			ServerOffline bool   `xml:"serverOffline"`
		} `xml:"dataset>item"`
	}
	err := soapService.Do(ctx, s.client, soap.Call{Effect: fluig.Read, Operation: "findAllFormulariesDatasets", Parts: soapParts()}, &reply)
	if routeAbsent(err) {
		err = fluig.Errorf(fluig.ErrUnsupported, "the server lists datasets neither over REST nor over SOAP: %s", err.Error())
	}
	if err != nil {
		yield(Info{}, err)
		return
	}
	for _, item := range reply.Items {
		wanted := (len(opts.IDs) == 0 || indexFold(opts.IDs, item.ID) >= 0) &&
			(len(opts.Types) == 0 || slices.Contains(opts.Types, item.Type)) &&
			strings.Contains(strings.ToLower(item.ID), strings.ToLower(opts.Search))
		if wanted && !yield(Info{ID: item.ID, Type: item.Type, Active: true, Synchronized: item.ServerOffline, stateUnknown: true}, nil) {
			return
		}
	}
}

// Get describes one dataset, without its script. A missing one is [fluig.ErrNotFound].
func (s *Service) Get(ctx context.Context, id string) (Info, error) {
	return s.existing(ctx, id, false)
}

// Read returns a custom dataset with its published script. It reads the list,
// because the route that loads one dataset lags behind a save and answers a
// missing dataset as it does a crash.
func (s *Service) Read(ctx context.Context, id string) (Info, error) {
	info, err := s.existing(ctx, id, true)
	if err == nil && info.Type != Custom {
		return Info{}, notCustom(info)
	}
	return info, err
}

func (s *Service) existing(ctx context.Context, id string, source bool) (Info, error) {
	info, err := s.find(ctx, id, source)
	if err == nil && info.ID != id {
		return Info{}, notFound(id, info.ID)
	}
	return info, err
}

// find returns the dataset, else one whose id differs only in case, else the zero Info.
func (s *Service) find(ctx context.Context, id string, source bool) (Info, error) {
	if err := checkID(id); err != nil {
		return Info{}, err
	}
	var similar Info
	for info, err := range s.List(ctx, ListOptions{IDs: []string{id}, Sources: source}) {
		if err != nil || info.ID == id {
			return info, err
		}
		if strings.EqualFold(info.ID, id) {
			similar = info
		}
	}
	return similar, nil
}

func notFound(id, similar string) error {
	err := fluig.Errorf(fluig.ErrNotFound, "there is no dataset %q", id)
	if similar != "" {
		return err.WithHint("did you mean %q?", similar)
	}
	return err.WithHint("list the datasets to see their ids")
}

func notCustom(info Info) error {
	err := fluig.Errorf(fluig.ErrInvalid, "dataset %q is %s, and only a CUSTOM dataset has a script of its own", info.ID, info.Type)
	if info.Type == Generated {
		return err.WithHint("convert it first; that cannot be reversed")
	}
	return err
}

// indexFold finds name, preferring its exact spelling to one in another case.
func indexFold(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}
