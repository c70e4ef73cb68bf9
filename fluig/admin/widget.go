package admin

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/base/war"
)

const pageAPI = "/page-management/api/v2"

// WidgetType tells a widget from a layout. Both are packages, and they share one set of codes.
type WidgetType string

// The types of package.
const (
	TypeWidget WidgetType = war.Widget
	TypeLayout WidgetType = war.Layout
)

// Widget is a widget or a layout. A server gives no version or context root for a layout.
type Widget struct {
	Code        string     `json:"code"`
	Type        WidgetType `json:"type"`
	Title       string     `json:"title"`
	Version     string     `json:"version,omitempty"`
	ContextRoot string     `json:"applicationContext,omitempty"` // the path under which its resources are served
	Internal    bool       `json:"internal,omitempty"`           // part of Fluig itself
}

// Widgets lists the custom widgets and layouts by code. Fluig's own list leaves out some
// widgets, so it is completed from an add-on if the server has one.
//
// Fluig API: GET /page-management/api/v2/applications and /layouts
func (s *Service) Widgets(ctx context.Context) ([]Widget, error) {
	widgets, err := s.listWidgets(ctx)
	if err != nil {
		return nil, err
	}
	stored, err := s.storedPackages(ctx, TypeWidget)
	if err != nil {
		return nil, err
	}
	for _, p := range stored {
		if !slices.ContainsFunc(widgets, func(w Widget) bool { return w.Code == p.Code }) {
			widgets = append(widgets, Widget{Code: p.Code, Type: TypeWidget, Title: p.Title})
		}
	}
	slices.SortFunc(widgets, func(a, b Widget) int { return cmp.Compare(a.Code, b.Code) })
	return slices.DeleteFunc(widgets, func(w Widget) bool { return w.Internal }), nil
}

// listWidgets returns every layout, and the custom widgets that Fluig lists.
func (s *Service) listWidgets(ctx context.Context) ([]Widget, error) {
	widgets, err := fluig.Collect(fluig.Pages[Widget](ctx, s.client, pageAPI+"/layouts", nil))
	if err != nil {
		return nil, err
	}
	for i := range widgets {
		widgets[i].Type = TypeLayout
	}
	for w, err := range fluig.Pages[Widget](ctx, s.client, pageAPI+"/applications", url.Values{"internal": {"false"}}) {
		if err != nil {
			return nil, err
		}
		if w.Type = typeOrWidget(w.Type); w.Type == TypeWidget {
			widgets = append(widgets, w)
		}
	}
	return widgets, nil
}

func typeOrWidget(t WidgetType) WidgetType {
	return cmp.Or(WidgetType(strings.ToLower(string(t))), TypeWidget)
}

// Widget returns the widget or layout with that code, or [fluig.ErrNotFound].
//
// Fluig API: GET /page-management/api/v2/layouts/{code} and /applications/{code}
func (s *Service) Widget(ctx context.Context, code string) (Widget, error) {
	w, err := s.lookUp(ctx, "layouts", code)
	if err != nil || w.Code != "" {
		w.Type = TypeLayout
		return w, err
	}
	if w, err = s.lookUp(ctx, "applications", code); err == nil && w.Code == "" {
		return w, notFound(fluig.KindWidget, code, nil)
	}
	w.Type = typeOrWidget(w.Type)
	return w, err
}

// lookUp returns the zero value only if the server itself says that it has no such thing.
func (s *Service) lookUp(ctx context.Context, collection, code string) (w Widget, _ error) {
	req := fluig.Request{Effect: fluig.Read, Path: fluig.Path(pageAPI+"/%v/%v", collection, code)}
	var answer struct {
		Widget
		Version fluig.Text `json:"version"` // a number for a page
	}
	switch err := s.client.JSON(ctx, req, &answer); {
	case lacksRoute(err):
		return w, fluig.Errorf(fluig.ErrUnsupported, "this server cannot look up %s by code: %s", collection, err.Error())
	case fluig.CodeOf(err) == fluig.ErrNotFound:
		return w, nil
	case err != nil:
		return w, err
	case answer.Code == "":
		return w, s.client.BadAnswer(req, errors.New("it has no code"))
	}
	answer.Widget.Version = string(answer.Version)
	return answer.Widget, nil
}

// The framework's exception for an unknown route. Those of Fluig's entities have longer names.
var routeException = lazy.Regexp(`(^|[^A-Za-z])NotFoundException`)

func lacksRoute(err error) bool {
	for failure, ok := errors.AsType[*fluig.Error](err); ok; failure, ok = errors.AsType[*fluig.Error](failure.Err) {
		if routeException().Match(failure.Body()) {
			return true
		}
	}
	return false
}

// WidgetFiles is the content of a package by its paths in the WAR, such as
// WEB-INF/classes/application.info and resources/js/news.js.
type WidgetFiles map[string][]byte

// WidgetContent is what a server tells of an installed package.
type WidgetContent struct {
	// Files is nil unless an add-on returns the package. Fluig has no route for that.
	Files WidgetFiles
	// Digest identifies the files of the package being served, if [Service.SaveWidget] uploaded it.
	Digest string
}

// Holds reports whether the server is known to have those files. Line ends do not count.
func (c WidgetContent) Holds(files WidgetFiles) bool {
	want := war.Digest(files)
	if c.Files == nil {
		return c.Digest == want
	}
	return war.Digest(c.Files) == want && cmp.Or(c.Digest, want) == want
}

// ReadWidget reads back an installed widget or layout. It gets the files from the add-on
// fluigcliHelper or, for a widget, FluiggersWidget. Both answer only administrators.
//
// Fluig API: GET /{context root}/resources/{file}
func (s *Service) ReadWidget(ctx context.Context, w Widget) (content WidgetContent, _ error) {
	stored, err := s.storedPackages(ctx, w.Type)
	if err != nil {
		return content, err
	}
	if i := slices.IndexFunc(stored, func(p storedPackage) bool { return p.Code == w.Code }); i >= 0 {
		req := fluig.Request{Effect: fluig.Read, Path: stored[i].route + fluig.Path("/%v", stored[i].Filename), Accept: "*/*"}
		archive, err := s.client.Bytes(ctx, req)
		if err != nil {
			return content, err
		}
		if content.Files, err = war.Unpack(archive); err != nil {
			return content, s.client.BadAnswer(req, err)
		}
		if root, err := war.ContextRoot(content.Files[war.JBossFile]); err == nil {
			w.ContextRoot = root
		}
	}
	content.Digest, err = s.servedDigest(ctx, cmp.Or(w.ContextRoot, "/"+w.Code))
	return content, err
}

var isDigest = lazy.Regexp(`^[0-9a-f]{64}$`)

// servedDigest is empty if the package at that root has no digest file, or the server does not serve it.
func (s *Service) servedDigest(ctx context.Context, root string) (string, error) {
	req := fluig.Request{Effect: fluig.Read, Path: root + "/" + war.DigestFile, Query: url.Values{"v": {rand.Text()}}, Accept: "*/*"} // v gets past caches
	body, err := s.client.Bytes(ctx, req)
	if status := fluig.StatusOf(err); status == http.StatusNotFound || status/100 == 3 || errors.Is(err, fluig.ErrForbidden) {
		return "", nil
	}
	digest := strings.TrimSpace(string(body))
	if err == nil && !isDigest().MatchString(digest) {
		return "", s.client.BadAnswer(req, errors.New("it is not a digest"))
	}
	return digest, err
}

// storedPackage is a WAR that an add-on offers.
type storedPackage struct {
	Code, Title, Filename string
	route                 string
}

// storedPackages is empty if no add-on lists that type for this user.
func (s *Service) storedPackages(ctx context.Context, t WidgetType) (stored []storedPackage, _ error) {
	routes := []string{"/fluigcliHelper/api/widgets", "/fluiggersWidget/api/widgets"}
	if t == TypeLayout {
		routes = []string{"/fluigcliHelper/api/layouts"}
	}
	for _, route := range routes {
		err := s.client.JSON(ctx, fluig.Request{Effect: fluig.Read, Path: route}, &stored)
		if fluig.StatusOf(err) == http.StatusNotFound || errors.Is(err, fluig.ErrForbidden) {
			continue
		}
		for i := range stored {
			stored[i].route = route
		}
		return stored, err
	}
	return nil, nil
}
