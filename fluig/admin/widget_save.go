package admin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/war"
)

// WidgetOptions adjusts [Service.SaveWidget].
type WidgetOptions struct {
	// Wait is how long to look for the installation, which the server does in the background. Zero means a minute.
	Wait time.Duration
}

// WidgetReceipt is the result of [Service.SaveWidget].
type WidgetReceipt struct {
	Code    string `json:"code"`
	Created bool   `json:"created"`
	Changed bool   `json:"changed"` // false when the server already held this
	// Confirmed is false when the server accepted the upload, but nothing shows that it installed it.
	Confirmed bool     `json:"confirmed"`
	Warnings  []string `json:"warnings,omitempty"`
}

// upload is a package that has passed the checks against a server.
type upload struct {
	Widget
	fileName string
	existing Widget // zero if the code is new
}

// CheckWidget reports whether the package can be uploaded without harm. The server replaces
// whatever has the same code or file name without asking, which can stop the whole portal.
// A collision is [fluig.ErrConflict]. Any other error means that the check could not be made.
//
// Fluig API: GET /page-management/api/v2/layouts/{code}, /applications/{code} and /pages/{code}
func (s *Service) CheckWidget(ctx context.Context, files WidgetFiles) error {
	_, err := s.checkUpload(ctx, files)
	return err
}

func (s *Service) checkUpload(ctx context.Context, files WidgetFiles) (u upload, _ error) {
	if files[war.InfoFile] == nil {
		return u, fluig.Errorf(fluig.ErrInvalid, "the package has no %s", war.InfoFile)
	}
	info := war.ParseInfo(files[war.InfoFile])
	root, rootErr := war.ContextRoot(files[war.JBossFile])
	if err := cmp.Or(info.Check(), rootErr); err != nil {
		return u, fluig.Errorf(fluig.ErrInvalid, "the package cannot be installed: %w", err)
	}
	u = upload{Widget: Widget{Code: info.Code(), Type: WidgetType(info.Type()), ContextRoot: root}, fileName: info.Code() + ".war"}
	switch collision, err := s.findCollision(ctx, &u); {
	case err != nil:
		return u, fmt.Errorf("%s %s was not uploaded, because the check for collisions failed: %w", u.Type, u.Code, err)
	case collision != "":
		return u, fluig.Errorf(fluig.ErrConflict, "%s %s cannot be uploaded: %s", u.Type, u.Code, collision).
			WithHint("give it an application.code and a context root of its own")
	}
	return u, nil
}

// findCollision also completes u with what the server has under its code.
func (s *Service) findCollision(ctx context.Context, u *upload) (collision string, _ error) {
	others, err := s.listWidgets(ctx) // its success also shows that a 404 below comes from Fluig
	if err != nil {
		return "", err
	}
	if u.existing, err = s.Widget(ctx, u.Code); err == nil {
		others = append(others, u.existing)
	} else if fluig.CodeOf(err) != fluig.ErrNotFound {
		return "", err
	}
	for _, other := range others {
		switch sameCode := strings.EqualFold(other.Code, u.Code); {
		case sameCode && other.Internal:
			return fmt.Sprintf("the %s %s is part of Fluig", other.Type, other.Code), nil
		case sameCode && other.Type != u.Type:
			return fmt.Sprintf("it would replace the %s %s", other.Type, other.Code), nil
		case sameCode && other.Code != u.Code:
			return fmt.Sprintf("the server has %s, which differs only in case", other.Code), nil
		case !sameCode && other.ContextRoot == u.ContextRoot:
			return fmt.Sprintf("the %s %s already has the context root %s", other.Type, other.Code, u.ContextRoot), nil
		}
	}
	if page, err := s.lookUp(ctx, "pages", u.Code); err != nil || page.Code != "" {
		return "a page has that code, and the server would repeat the failed installation without end", err
	}
	return s.chooseFileName(ctx, u)
}

// chooseFileName keeps the name of the installed file, so that no two files have one code.
func (s *Service) chooseFileName(ctx context.Context, u *upload) (collision string, _ error) {
	widgets, err := s.storedPackages(ctx, TypeWidget)
	if err != nil {
		return "", err
	}
	layouts, err := s.storedPackages(ctx, TypeLayout)
	stored := slices.Concat(widgets, layouts)
	for _, p := range stored {
		if p.Code == u.Code && strings.HasSuffix(p.Filename, ".war") {
			u.fileName = p.Filename
		}
	}
	for _, p := range stored {
		if p.Code != u.Code && strings.EqualFold(p.Filename, u.fileName) {
			return fmt.Sprintf("it would replace %s, which is the file of %s", p.Filename, p.Code), err
		}
	}
	return "", err
}

// SaveWidget packs a widget or layout, makes the checks of [Service.CheckWidget], uploads it and
// waits for its installation. It sends nothing if the server has these files. It needs Fluig 1.8.2.
//
// The package gains the file resources/fluig-package.txt, which holds its digest.
// Fluig cannot remove a package, and can restore one only through an add-on: see [Service.ReadWidget].
//
// Fluig API: POST /portal/api/rest/wcmservice/rest/product/uploadfile
func (s *Service) SaveWidget(ctx context.Context, files WidgetFiles, opts WidgetOptions) (WidgetReceipt, error) {
	archive, err := war.Pack(files)
	if err != nil {
		return WidgetReceipt{}, fluig.Errorf(fluig.ErrInvalid, "%w", err)
	}
	u, err := s.checkUpload(ctx, files)
	if err != nil {
		return WidgetReceipt{}, err
	}
	receipt, digest := WidgetReceipt{Code: u.Code, Created: u.existing.Code == ""}, war.Digest(files)
	before, err := s.installed(ctx, u)
	if err != nil || before.Holds(files) {
		receipt.Confirmed = err == nil
		return receipt, err
	}
	change := u.change(before, files)
	if err := s.client.ProposeIfUnchanged(ctx, change, func(ctx context.Context) (bool, error) { return s.stillHolds(ctx, u, before) }); err != nil {
		return receipt, err
	}
	shows := func(ctx context.Context) (bool, error) {
		if receipt.Created {
			_, err := s.Widget(ctx, u.Code)
			return err == nil, unlessNotFound(err)
		}
		served, err := s.servedDigest(ctx, u.ContextRoot)
		return served == digest, err
	}
	switch sendErr := s.client.JSON(ctx, uploadRequest(u.fileName, archive, digest), nil); {
	case lacksRoute(sendErr):
		return receipt, fluig.Errorf(fluig.ErrUnsupported, "this server has no route to upload %s %s, which came with Fluig 1.8.2", u.Type, u.Code).
			WithHint("publish it from Studio or in the component centre")
	case sendErr != nil:
		err = fluig.Settle(ctx, change.String(), sendErr, shows)
		receipt.Changed, receipt.Confirmed = err == nil, err == nil
		return receipt, err
	}
	receipt.Changed = true
	if receipt.Confirmed, err = poll(ctx, cmp.Or(opts.Wait, time.Minute), shows); receipt.Confirmed {
		return receipt, nil
	}
	const lookAtLog = "look for WCMDeployMDBBean in the server's log before sending it again"
	if receipt.Created || before.Digest != "" || err != nil { // the server would have shown it
		return receipt, fluig.Errorf(fluig.ErrUnknownOutcome, "%s %s was accepted, not confirmed: %s", u.Type, u.Code,
			cmp.Or(err, errors.New("the server has not installed it yet")).Error()).WithHint(lookAtLog)
	}
	receipt.Warnings = []string{fmt.Sprintf("accepted, not confirmed: the server does not serve %s/%s; %s", u.ContextRoot, war.DigestFile, lookAtLog)}
	return receipt, nil
}

func unlessNotFound(err error) error {
	if fluig.CodeOf(err) == fluig.ErrNotFound {
		return nil
	}
	return err
}

func (s *Service) installed(ctx context.Context, u upload) (WidgetContent, error) {
	if u.existing.Code == "" {
		return WidgetContent{}, nil
	}
	u.existing.ContextRoot = cmp.Or(u.existing.ContextRoot, u.ContextRoot)
	return s.ReadWidget(ctx, u.existing)
}

func (s *Service) stillHolds(ctx context.Context, u upload, before WidgetContent) (bool, error) {
	if u.existing.Code == "" {
		_, err := s.Widget(ctx, u.Code)
		return err != nil, unlessNotFound(err)
	}
	now, err := s.installed(ctx, u)
	return now.Digest == before.Digest && war.Digest(now.Files) == war.Digest(before.Files), err
}

// change has the action "overwrite" when what is there cannot be read, and so cannot be put back.
func (u upload) change(before WidgetContent, files WidgetFiles) fluig.Change {
	change := fluig.Change{Action: "update", Kind: fluig.KindWidget, ID: u.Code, Details: map[string]any{
		"type": string(u.Type), "file": u.fileName, "digest": war.Digest(files), "files": slices.Sorted(maps.Keys(files)),
	}}
	if u.existing.Code == "" {
		change.Action = "create"
	} else if before.Files == nil {
		change.Action = "overwrite"
	}
	return change
}

func uploadRequest(fileName string, archive []byte, boundary string) fluig.Request {
	var body bytes.Buffer
	form := multipart.NewWriter(&body) // it cannot fail on a buffer
	_ = form.SetBoundary("fluig-" + boundary)
	_ = form.WriteField("fileName", fileName)
	_ = form.WriteField("fileDescription", "WCM Eclipse Plugin Deploy Artifact")
	file, _ := form.CreateFormFile("attachment", fileName)
	_, _ = file.Write(archive)
	_ = form.Close()
	return fluig.Request{
		Effect: fluig.Write, Method: http.MethodPost, Path: "/portal/api/rest/wcmservice/rest/product/uploadfile",
		ContentType: form.FormDataContentType(), Body: body.Bytes(),
	}
}

// poll goes on after an error, because a package answers badly while it is being replaced. It returns the last one.
func poll(ctx context.Context, limit time.Duration, done func(context.Context) (bool, error)) (bool, error) {
	deadline := time.Now().Add(limit)
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, 2*time.Second) {
		ok, err := done(ctx)
		if ok || time.Now().After(deadline) {
			return ok, err
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(pause):
		}
	}
}
