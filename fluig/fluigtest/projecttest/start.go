package projecttest

import (
	"path/filepath"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
	"github.com/go-fluig/go-fluig/fluig/project"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/studio"
)

// Server is a stand-in to which a project was deployed.
type Server struct {
	*fluigtest.Server
	// Client is logged in as the administrator, who is in every group and role that the project names.
	Client *fluig.Client

	tb testing.TB
}

// Start deploys the project in dir to an empty stand-in, which first gets the users, groups and roles that the project names.
// It ends the test if the deploy is refused. The environment's name is "test", also for the values in fluig.toml.
func Start(tb testing.TB, dir string, opts ...fluigtest.Option) *Server {
	tb.Helper()
	s := &Server{Server: fluigtest.Start(tb, append([]fluigtest.Option{fluigtest.WithEmptyCompany()}, opts...)...), tb: tb}
	s.Client = s.ClientOf(fluigtest.Login)
	if err := s.deploy(dir); err != nil {
		tb.Fatalf("projecttest: %v", err)
	}
	return s
}

func (s *Server) deploy(dir string) error {
	root, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	files, err := sandbox.New(root, root)
	if err != nil {
		return err
	}
	contents, err := studio.ReadContents(files, studio.Options{})
	if err != nil {
		return err
	}
	users, groups, roles := world.Needs(contents)
	s.AddUser(fluigtest.User{Code: fluigtest.UserCode, Groups: groups, Roles: roles})
	for _, code := range users {
		s.AddUser(fluigtest.User{Code: code})
	}
	_, err = project.OpenFiles(files, project.Options{}).Deploy(s.tb.Context(), s.Client, project.DeployOptions{FormFolder: "/Formulários"})
	return err
}

// ClientOf returns a client that is logged in as a user.
func (s *Server) ClientOf(login string) *fluig.Client {
	s.tb.Helper()
	client, err := fluig.New(fluig.Config{Name: "test", Host: s.URL, User: login, Password: fluigtest.Password, StateDir: s.tb.TempDir()})
	if err != nil {
		s.tb.Fatalf("projecttest: %v", err)
	}
	return client
}
