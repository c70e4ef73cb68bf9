package fluig

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// Config holds the settings of one environment. Host and exactly one credential
// are required. [LoadConfig] fills it from the variables named below.
type Config struct {
	Name       string // environment name, for messages
	Host       string // FLUIG_HOST: base URL
	User       string // FLUIG_USER: login; optional with JWT and OAuth
	Production bool   // FLUIG_PRODUCTION: frontends ask before writing
	ReadOnly   bool   // FLUIG_READONLY: refuse every write

	Password        string        // FLUIG_PASS
	PasswordCommand string        // FLUIG_PASS_CMD: prints the password; runs without a shell
	CookieCommand   string        // FLUIG_COOKIE_CMD: prints an open session's cookies
	CookieTimeout   time.Duration // FLUIG_COOKIE_TIMEOUT_MS; 2 minutes if zero
	JWT             string        // FLUIG_JWT
	OAuth           OAuthKeys     // FLUIG_OAUTH_*

	Company  int      // FLUIG_COMPANY: tenant; discovered if zero
	UserCode string   // FLUIG_USERCODE: discovered if empty
	IPs      []string // FLUIG_IPS: other addresses of Host
	CAFile   string   // FLUIG_CA_FILE: PEM certificates to trust besides the system's
	StateDir string   // FLUIG_STATE_DIR: sessions and refusals; the user's state directory if empty

	// Header (FLUIG_HEADERS) goes with every request to Host, for a firewall that demands it.
	Header http.Header
	// DemoLicense (FLUIG_DEMO_LICENSE) lets a login switch the server to its demonstration
	// licence when the server accepts the password but rejects the session.
	DemoLicense bool

	Datasource    string // FLUIG_DATASOURCE: JNDI name of Fluig's database
	ScratchPrefix string // FLUIG_SCRATCH_PREFIX: start of the names of temporary datasets
	RM            RMConfig

	passwordInKeyring bool // it is read only when it must be sent
}

// OAuthKeys are the four strings of an OAuth 1.0a application user.
type OAuthKeys struct {
	ConsumerKey, ConsumerSecret, Token, TokenSecret string
}

// RMConfig says how to reach TOTVS RM, through Fluig or directly.
type RMConfig struct {
	Datasource    string // FLUIG_RM_DATASOURCE: JNDI name of RM's database
	BridgeDataset string // FLUIG_RM_BRIDGE_DATASET: dataset that runs stored sentences
	Service       string // FLUIG_RM_SERVICE: name under which wsDataServer is registered in Fluig
	LoginDataset  string // FLUIG_RM_LOGIN_DATASET: DATASET:USER_COLUMN:PASSWORD_COLUMN, read on the server for that service

	Host            string // FLUIG_RM_HOST: base URL of RM's own services
	User            string // FLUIG_RM_USER
	Password        string // FLUIG_RM_PASS
	PasswordCommand string // FLUIG_RM_PASS_CMD
}

// Credential names the kind of credential in use: "password",
// "password command", "saved password", "cookie command", "JWT" or "OAuth".
func (c Config) Credential() string {
	kinds := c.credentials()
	if len(kinds) == 0 {
		return ""
	}
	return kinds[0].name
}

type credentialKind struct{ name, variable, value string }

func (c Config) credentials() (set []credentialKind) {
	for _, kind := range []credentialKind{
		{"password", "FLUIG_PASS", c.Password},
		{"password command", "FLUIG_PASS_CMD", c.PasswordCommand},
		{"cookie command", "FLUIG_COOKIE_CMD", c.CookieCommand},
		{"JWT", "FLUIG_JWT", c.JWT},
		{"OAuth", "FLUIG_OAUTH_CONSUMER_KEY", c.OAuth.ConsumerKey + c.OAuth.ConsumerSecret + c.OAuth.Token + c.OAuth.TokenSecret},
	} {
		if kind.value != "" {
			set = append(set, kind)
		}
	}
	if len(set) == 0 && c.passwordInKeyring {
		return []credentialKind{{"saved password", "", "keyring"}}
	}
	return set
}

func (c Config) usesKeyring() bool { return c.Credential() == "saved password" }
func (c Config) usesPassword() bool {
	return c.Password != "" || c.PasswordCommand != "" || c.usesKeyring()
}
func (c Config) usesOAuth() bool { return c.OAuth != OAuthKeys{} }

func (c Config) withDefaults() Config {
	c.Host = strings.TrimRight(strings.TrimSpace(c.Host), "/")
	c.RM.Host = strings.TrimRight(strings.TrimSpace(c.RM.Host), "/")
	c.CookieTimeout = cmp.Or(c.CookieTimeout, 2*time.Minute)
	c.Datasource = cmp.Or(c.Datasource, "/jdbc/AppDS")
	c.ScratchPrefix = cmp.Or(c.ScratchPrefix, "ds_mcp_")
	c.RM.Datasource = cmp.Or(c.RM.Datasource, "/jdbc/Corpore")
	c.RM.BridgeDataset = cmp.Or(c.RM.BridgeDataset, "ds_generic_rm_sql")
	c.RM.Service = cmp.Or(c.RM.Service, "wsDataServer")
	return c
}

// validate names every problem at once, by its variable.
func (c Config) validate() error {
	problems := append(c.hostProblems("FLUIG_HOST", c.Host), c.credentialProblems()...)
	problems = append(problems, c.rmProblems()...)
	problems = append(problems, c.headerProblems()...)
	for _, ip := range c.IPs {
		if _, err := netip.ParseAddr(ip); err != nil {
			problems = append(problems, fmt.Sprintf("%s holds %q, which is not an IP address", c.variable("FLUIG_IPS"), ip))
		}
	}
	if ok, _ := regexp.MatchString(`^[A-Za-z][A-Za-z0-9_]{2,19}$`, c.ScratchPrefix); !ok {
		problems = append(problems, "FLUIG_SCRATCH_PREFIX must be 3 to 20 letters, digits or _, starting with a letter")
	}
	return c.configError(problems)
}

func (c Config) configError(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	err := &Error{Code: ErrConfig, Env: c.Name, Message: strings.Join(problems, "; ")}
	return err.WithHint("set the variables in the environment, or give them with %s", hint.Arg("env-file FILE").InGo("the fields of Config"))
}

func (c Config) hostProblems(variable, host string) []string {
	if host == "" {
		return []string{c.variable(variable) + " is not set"}
	}
	// The value is not repeated: it may hold a password.
	u, err := url.Parse(host)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || u.User != nil || strings.ContainsAny(host, "?#") {
		return []string{c.variable(variable) + " must be a URL such as https://fluig.example.com, with no user, password or query"}
	}
	return nil
}

func (c Config) credentialProblems() (problems []string) {
	if c.User == "" && c.JWT == "" && !c.usesOAuth() {
		problems = append(problems, c.variable("FLUIG_USER")+" is not set")
	}
	switch set := c.credentials(); {
	case len(set) == 0:
		problems = append(problems, fmt.Sprintf("no credential: set %s, %s, %s, %s or the four %s variables", c.variable("FLUIG_PASS"),
			c.variable("FLUIG_PASS_CMD"), c.variable("FLUIG_COOKIE_CMD"), c.variable("FLUIG_JWT"), c.variable("FLUIG_OAUTH_*")))
	case len(set) > 1:
		problems = append(problems, fmt.Sprintf("%s and %s are both set; keep one", c.variable(set[0].variable), c.variable(set[1].variable)))
	case c.usesOAuth():
		for _, key := range c.OAuth.variables() {
			if *key.value == "" {
				problems = append(problems, c.variable(key.name)+" is not set")
			}
		}
	}
	problems = append(problems, c.commandProblems("FLUIG_PASS_CMD", c.PasswordCommand)...)
	return append(problems, c.commandProblems("FLUIG_COOKIE_CMD", c.CookieCommand)...)
}

func (c Config) commandProblems(variable, command string) []string {
	if _, err := splitCommand(command); command != "" && err != nil {
		return []string{c.variable(variable) + " " + err.Error()}
	}
	return nil
}

func (c Config) rmProblems() []string {
	rm := c.RM
	if rm.Host+rm.User+rm.Password+rm.PasswordCommand == "" {
		return nil
	}
	problems := c.hostProblems("FLUIG_RM_HOST", rm.Host)
	if rm.User == "" {
		problems = append(problems, c.variable("FLUIG_RM_USER")+" is not set")
	}
	if (rm.Password == "") == (rm.PasswordCommand == "") {
		problems = append(problems, fmt.Sprintf("set exactly one of %s and %s", c.variable("FLUIG_RM_PASS"), c.variable("FLUIG_RM_PASS_CMD")))
	}
	return append(problems, c.commandProblems("FLUIG_RM_PASS_CMD", rm.PasswordCommand)...)
}

type oauthVariable struct {
	name  string
	value *string
}

func (k *OAuthKeys) variables() []oauthVariable {
	return []oauthVariable{
		{"FLUIG_OAUTH_CONSUMER_KEY", &k.ConsumerKey}, {"FLUIG_OAUTH_CONSUMER_SECRET", &k.ConsumerSecret},
		{"FLUIG_OAUTH_TOKEN", &k.Token}, {"FLUIG_OAUTH_TOKEN_SECRET", &k.TokenSecret},
	}
}
