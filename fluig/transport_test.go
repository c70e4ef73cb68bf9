package fluig_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestCompanyCertificate(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	secure := httptest.NewUnstartedServer(k.Server)
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	k.Config.Host = secure.URL
	testkit.WantError(t, version(t, k.NewClient(k.Config)), fluig.ErrNetwork, "certificate")

	k.Config.CAFile = filepath.Join(t.TempDir(), "ca.pem")
	_, err := fluig.New(k.Config)
	testkit.WantError(t, err, fluig.ErrConfig, "cannot read FLUIG_CA_FILE")
	testkit.NoError(t, os.WriteFile(k.Config.CAFile, secure.Certificate().Raw, 0o600))
	_, err = fluig.New(k.Config)
	testkit.WantError(t, err, fluig.ErrConfig, "no PEM certificate")
	testkit.NoError(t, os.WriteFile(k.Config.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}), 0o600))
	testkit.NoError(t, version(t, k.NewClient(k.Config)))
}

func TestFallbackAddresses(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	// A label of 64 letters is not a DNS name, so the lookup fails without leaving this machine.
	name := strings.Repeat("f", 64)
	k.Config.Host, k.Config.IPs = strings.Replace(k.Server.URL, "127.0.0.1", name, 1), []string{"127.0.0.1"}
	client := k.NewClient(k.Config)
	testkit.NoError(t, version(t, client))
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.CutBody}) // the next call dials again
	testkit.WantError(t, version(t, client), fluig.ErrNetwork)
	testkit.NoError(t, version(t, client))
	equal(t, "host", k.Traffic.Exchanges()[0].URL.Hostname(), name)
}
