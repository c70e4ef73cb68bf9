package outside

import (
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/fluig/project"
)

func TestDeploy(t *testing.T) {
	server := fluigtest.Start(t)
	client, err := fluig.New(fluig.Config{Host: server.URL, User: fluigtest.Login, Password: fluigtest.Password, StateDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	p, err := project.Open("project", project.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if done, err := p.Deploy(t.Context(), client, project.DeployOptions{}); err != nil || len(server.Writes()) != 6 {
		t.Fatal(done, err)
	}
}
