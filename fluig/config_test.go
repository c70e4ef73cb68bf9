package fluig_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func load(name string, variables ...string) (fluig.Config, error) {
	values := map[string]string{}
	for _, variable := range variables {
		key, value, _ := strings.Cut(variable, "=")
		values[key] = value
	}
	return fluig.LoadConfig(name, func(key string) string { return values[key] })
}

func TestLoadConfig(t *testing.T) {
	config, err := load("pre-prod", "FLUIG_HOST_PRE_PROD= https://fluig.example/ ", "FLUIG_USER_PRE_PROD= ana ", "FLUIG_COOKIE_CMD_PRE_PROD=sso",
		"FLUIG_COOKIE_TIMEOUT_MS=5000", "FLUIG_COMPANY=7", "FLUIG_USERCODE=1", "FLUIG_IPS_PRE_PROD=192.0.2.1, 192.0.2.2",
		"FLUIG_DATASOURCE=/jdbc/A", "FLUIG_RM_DATASOURCE=/jdbc/B", "FLUIG_RM_BRIDGE_DATASET=ds_b", "FLUIG_SCRATCH_PREFIX=tmp_", "FLUIG_READONLY_PRE_PROD=Yes")
	testkit.NoError(t, err)
	equal(t, "config", fmt.Sprintln(config.Host, config.User, config.CookieTimeout, config.Company, config.UserCode, config.IPs, config.Datasource,
		config.RM.Datasource, config.RM.BridgeDataset, config.ScratchPrefix, config.ReadOnly, config.Production),
		fmt.Sprintln("https://fluig.example", "ana", 5*time.Second, 7, "", "[192.0.2.1 192.0.2.2]", "/jdbc/A", "/jdbc/B", "ds_b", "tmp_", true, true))
}

func TestPasswordIsVerbatimAndNeverPrinted(t *testing.T) {
	config, err := load("teste", "FLUIG_HOST=http://f", "FLUIG_USER=ana", "FLUIG_PASS= p4ss word ", "FLUIG_COMPANY=-1")
	testkit.NoError(t, err)
	equal(t, "password", config.Password, " p4ss word ")
	equal(t, "company", config.Company, 0)
	equal(t, "printed", strings.Contains(fmt.Sprintf("%v %+v %#v", config, config, config), "p4ss"), false)
}

func TestSettingsAreEncodedWithoutSecrets(t *testing.T) {
	config := fluig.Config{Host: "http://f", User: "ana", Password: "p4ss", PasswordCommand: "echo p4ss", CookieCommand: "echo p4ss", JWT: "p4ss",
		OAuth: fluig.OAuthKeys{ConsumerKey: "p4ss", ConsumerSecret: "p4ss", Token: "p4ss", TokenSecret: "p4ss"},
		RM:    fluig.RMConfig{User: "ana", Password: "p4ss", PasswordCommand: "echo p4ss"}}
	var text strings.Builder
	for _, value := range []any{config, &config, config.RM, config.OAuth, []fluig.Config{config}} {
		testkit.NoError(t, json.NewEncoder(&text).Encode(value))
		slog.New(slog.NewJSONHandler(&text, nil)).Info("settings", "value", value)
		slog.New(slog.NewTextHandler(&text, nil)).Info("settings", "value", value)
		fmt.Fprintf(&text, "%+v %#v", value, value)
	}
	if strings.Contains(text.String(), "p4ss") || !strings.Contains(text.String(), `"Host":"http://f"`) {
		t.Error(text.String())
	}
}

func TestNewReturnsNoClientWithAnError(t *testing.T) {
	client, err := fluig.New(fluig.Config{Host: "https://f", JWT: "token", StateDir: t.TempDir(), CAFile: "missing.pem"})
	testkit.WantError(t, err, fluig.ErrConfig)
	equal(t, "client", client, nil)
}

func TestTesteTakesItsSuffix(t *testing.T) {
	variables := []string{"FLUIG_HOST_TESTE=http://f", "FLUIG_USER=ana", "FLUIG_USER_TESTE=ana", "FLUIG_PASS_TESTE=x", "FLUIG_COMPANY=1", "FLUIG_COMPANY_TESTE=2",
		"FLUIG_READONLY=0", "FLUIG_READONLY_TESTE=1", "FLUIG_PRODUCTION_TESTE=1", "FLUIG_HOST_PROD=http://p", "FLUIG_JWT_PROD=token"}
	config, err := load("teste", variables...)
	testkit.NoError(t, err)
	equal(t, "teste", fmt.Sprintln(config.Host, config.Password, config.Company, config.ReadOnly, config.Production), "http://f x 2 true true\n")
	config, err = load("prod", variables...)
	testkit.NoError(t, err)
	equal(t, "prod", fmt.Sprintln(config.Company, config.ReadOnly), "1 false\n")
	_, err = load("teste", append(variables, "FLUIG_HOST=http://other")...)
	testkit.WantError(t, err, fluig.ErrConfig, "FLUIG_HOST and FLUIG_HOST_TESTE differ")
}

func TestProduction(t *testing.T) {
	for _, c := range []struct {
		name, suffix, setting string
		want                  bool
	}{{"teste", "", "", false}, {"teste", "", "1", true}, {"prod", "_PROD", "0", true}, {"qa", "_QA", "", true}, {"qa", "_QA", "0", false}} {
		config, err := load(c.name, "FLUIG_HOST"+c.suffix+"=http://f", "FLUIG_JWT"+c.suffix+"=token", "FLUIG_PRODUCTION"+c.suffix+"="+c.setting)
		testkit.NoError(t, err)
		equal(t, c.name+" with "+c.setting, config.Production, c.want)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for variable, phrase := range map[string]string{
		"FLUIG_HOST=":                      "FLUIG_HOST is not set",
		"FLUIG_HOST=fluig.example":         "must be a URL",
		"FLUIG_HOST=https://ana:hunter2@f": "no user, password",
		"FLUIG_USER= ":                     "FLUIG_USER is not set",
		"FLUIG_PASS=${FLUIG_PASS}":         "no credential",
		"FLUIG_PASS={env:X}":               "no credential",
		"FLUIG_PASS_CMD=vault 'open":       "FLUIG_PASS and FLUIG_PASS_CMD are both set; keep one; FLUIG_PASS_CMD has an unclosed quote",
		"FLUIG_COMPANY=um":                 `FLUIG_COMPANY is "um"`,
		"FLUIG_READONLY=ture":              `FLUIG_READONLY is "ture"`,
		"FLUIG_IPS=fluig2":                 "not an IP address",
		"FLUIG_SCRATCH_PREFIX=a'":          "FLUIG_SCRATCH_PREFIX",
		"FLUIG_RM_HOST=http://rm":          "FLUIG_RM_USER is not set; set exactly one of FLUIG_RM_PASS",
	} {
		_, err := load("teste", "FLUIG_HOST=http://f", "FLUIG_USER=ana", "FLUIG_PASS=hunter2", variable)
		testkit.WantError(t, err, fluig.ErrConfig, phrase)
		equal(t, "the password is shown", strings.Contains(err.Error(), "hunter2"), false)
	}
	_, err := load("teste", "FLUIG_HOST=http://f", "FLUIG_OAUTH_TOKEN=t")
	testkit.WantError(t, err, fluig.ErrConfig, "FLUIG_OAUTH_CONSUMER_KEY is not set", "FLUIG_OAUTH_TOKEN_SECRET is not set")
}

func TestEnvironmentsDoNotFallBack(t *testing.T) {
	_, err := load("prod", "FLUIG_HOST=http://f", "FLUIG_USER=ana", "FLUIG_PASS=x")
	testkit.WantError(t, err, fluig.ErrConfig, "FLUIG_HOST_PROD is not set", "FLUIG_USER_PROD is not set", "FLUIG_PASS_PROD")
	for _, name := range []string{"", "PROD", "cmd", "../x"} {
		_, err := load(name)
		testkit.WantError(t, err, fluig.ErrInvalid, "not an environment name")
	}
}

func TestFromEnv(t *testing.T) {
	t.Setenv("FLUIG_HOST_QA", "https://qa.example")
	t.Setenv("FLUIG_JWT_QA", "token")
	t.Setenv("FLUIG_STATE_DIR", "")
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	client, err := fluig.FromEnv("qa")
	testkit.NoError(t, err)
	equal(t, "credential", client.Config().Credential(), "JWT")
	equal(t, "RM", client.RM(), nil)
	equal(t, "state", strings.HasSuffix(client.Config().StateDir, "fluig"), true)
	equal(t, "read-only", client.Config().ReadOnly, false)

	t.Setenv("FLUIG_READ_ONLY", "1")
	client, err = fluig.FromEnv("qa")
	testkit.NoError(t, err)
	equal(t, "read-only by a near miss", client.Config().ReadOnly, true)
}
