package fluig

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const versionPath = "/api/public/wcm/version"

// Identity is the user behind a session.
type Identity struct {
	Login   string `json:"login"`
	Code    string `json:"code"`    // user code (colleagueId), which often differs from the login
	Company int    `json:"company"` // tenant
	Admin   bool   `json:"admin"`
}

// Identity returns the logged-in user. Configured values win over discovered
// ones, and the answer is cached with the session. It fails if the user code
// cannot be found, because Fluig answers a wrong one with empty lists.
func (c *Client) Identity(ctx context.Context) (Identity, error) {
	id, err := c.identity(ctx)
	if err == nil && id.Code == "" {
		err = Errorf(ErrConfig, "the server does not tell the user code of %s", id.Login).WithHint("set %s", c.config.variable("FLUIG_USERCODE"))
	}
	return id, c.inEnv(err)
}

// Company returns the tenant: the configured one, else the session's, else 1.
func (c *Client) Company(ctx context.Context) (int, error) {
	id, err := c.identity(ctx)
	return id.Company, c.inEnv(err)
}

func (a *account) identity(ctx context.Context) (Identity, error) {
	found, err := a.sessionIdentity(ctx)
	if err != nil {
		return Identity{}, err
	}
	config := a.config
	if config.Company != 0 && found.Company != 0 && found.Company != config.Company {
		return Identity{}, Errorf(ErrConfig, "the company is set to %d, but %s belongs to company %d", config.Company, found.Login, found.Company).
			WithHint("correct or unset %s", config.variable("FLUIG_COMPANY"))
	}
	found.Code, found.Company = cmp.Or(config.UserCode, found.Code), cmp.Or(config.Company, found.Company, 1)
	return found, nil
}

func (a *account) sessionIdentity(ctx context.Context) (Identity, error) {
	s, err := a.session(ctx)
	if err != nil {
		return Identity{}, err
	}
	s.mu.Lock()
	cached := s.Identity
	s.mu.Unlock()
	if cached != nil {
		return *cached, nil
	}
	found, err := a.discover(ctx, tokenClaims(s.cookies()))
	if err != nil {
		return found, err
	}
	s.mu.Lock()
	s.Identity = &found
	s.mu.Unlock()
	a.saveSession(s)
	return found, nil
}

// discover asks two routes in turn. It never calls users/getCurrent, whose answer holds secrets.
func (a *account) discover(ctx context.Context, id Identity) (Identity, error) {
	id.Login = cmp.Or(a.config.User, id.Login)
	var info struct {
		Code     Text
		TenantID Int
		Admin    Text
	}
	infoErr := a.lookUp(ctx, Request{Effect: Read, Path: "/authentication/api/v1/login/user-info"}, &info)
	if infoErr == nil && info.Code != "" {
		return Identity{id.Login, string(info.Code), cmp.Or(int(info.TenantID), id.Company), info.Admin == "true"}, nil
	}
	if infoErr != nil && StatusOf(infoErr) == 0 && !errors.Is(infoErr, ErrBadAnswer) {
		return id, infoErr // the other route would fail too
	}
	var user struct {
		Content struct {
			UserCode Text
			TenantID Int
			Roles    []string
		}
	}
	var err error
	if id.Login != "" {
		err = a.lookUp(ctx, Request{Effect: Read, Path: "/portal/api/rest/wcmservice/rest/user/findUserByLogin", Query: url.Values{"login": {id.Login}}}, &user)
	}
	if u := user.Content; err == nil && u.UserCode != "" {
		return Identity{id.Login, string(u.UserCode), cmp.Or(int(u.TenantID), id.Company), slices.Contains(u.Roles, "admin")}, nil
	}
	for _, err := range []error{infoErr, err} {
		if status := StatusOf(err); err != nil && a.config.UserCode == "" && status != http.StatusNotFound && !errors.Is(err, ErrForbidden) {
			return id, err // the failure may be temporary, so it is not cached
		}
	}
	return id, nil
}

func (a *account) lookUp(ctx context.Context, req Request, out any) error {
	resp, err := a.send(ctx, req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(io.LimitReader(resp.Body, pageSize)).Decode(out); err != nil {
		return Errorf(ErrBadAnswer, "unexpected answer to %s: %w", req, err)
	}
	return nil
}

func tokenClaims(cookies []cookie) Identity {
	var claims struct {
		Sub    string
		Tenant Int
	}
	for _, c := range cookies {
		if parts := strings.Split(c.Value, "."); c.Name == "jwt.token" && len(parts) == 3 {
			payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
			_ = json.Unmarshal(payload, &claims) // the claims are only a fallback
		}
	}
	return Identity{Login: claims.Sub, Company: int(claims.Tenant)}
}

// ServerVersion returns Fluig's version, such as "1.8.2".
//
// Fluig API: GET /api/public/wcm/version, else GET /ecm/api/rest/ecm/studioWorkflowRest/version
func (c *Client) ServerVersion(ctx context.Context) (string, error) {
	req := Request{Effect: Read, Path: versionPath}
	body, err := c.Bytes(ctx, req)
	if StatusOf(err) == http.StatusNotFound {
		req = Request{Effect: Read, Path: "/ecm/api/rest/ecm/studioWorkflowRest/version", Accept: "text/plain, application/json"}
		body, err = c.Bytes(ctx, req)
	}
	if err != nil {
		return "", err
	}
	version := regexp.MustCompile(`\d+\.\d+\.\d+`).Find(body)
	if version == nil || body[0] == '<' {
		return "", c.BadAnswer(req, errors.New("no version number"))
	}
	return string(version), nil
}
