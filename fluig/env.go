package fluig

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/internal/base/variables"
)

// LoadConfig reads the environment called name through getenv, usually
// [os.Getenv]. "teste" uses the plain variables, such as FLUIG_HOST, or those ending
// in _TESTE. Any other name uses them with its suffix, such as FLUIG_HOST_PROD, and counts as
// production unless FLUIG_PRODUCTION_<NAME> is 0. Hosts, users and credentials
// never fall back from one environment to another.
//
// If no variable names the host, it uses the environment that `fluig env add` saved under
// that name, which it finds through getenv too. Variables win over its other settings.
func LoadConfig(name string, getenv func(string) string) (Config, error) {
	// "cmd" would read FLUIG_PASS_CMD as its password.
	if ok, _ := regexp.MatchString(`^[a-z][a-z0-9_-]{0,31}$`, name); !ok || name == "cmd" || name == "secret" {
		return Config{}, Errorf(ErrInvalid, "%q is not an environment name", name).
			WithHint("use teste, prod or another name of lower-case letters, digits, - and _")
	}
	c := Config{Name: name}
	env := envReader{getenv: getenv, own: c.variable, teste: name == "teste"}

	c.Host, c.User, c.UserCode = env.text("FLUIG_HOST"), env.text("FLUIG_USER"), env.text("FLUIG_USERCODE")
	c.Password, c.PasswordCommand = env.secret("FLUIG_PASS"), env.text("FLUIG_PASS_CMD")
	c.CookieCommand, c.JWT = env.text("FLUIG_COOKIE_CMD"), env.text("FLUIG_JWT")
	for _, key := range c.OAuth.variables() {
		*key.value = env.text(key.name)
	}
	if c.CookieCommand != "" {
		c.CookieTimeout = time.Duration(env.positive("FLUIG_COOKIE_TIMEOUT_MS")) * time.Millisecond
	}
	if env.shared("FLUIG_COMPANY") != "-1" {
		c.Company = env.positive("FLUIG_COMPANY")
	}
	c.IPs = strings.Fields(strings.ReplaceAll(env.text("FLUIG_IPS"), ",", " "))
	c.Header, c.DemoLicense = env.headers("FLUIG_HEADERS"), env.ownFlag("FLUIG_DEMO_LICENSE", false)
	c.CAFile, c.StateDir = env.shared("FLUIG_CA_FILE"), strings.TrimSpace(getenv("FLUIG_STATE_DIR"))
	c.Datasource, c.ScratchPrefix = env.shared("FLUIG_DATASOURCE"), env.shared("FLUIG_SCRATCH_PREFIX")
	c.RM = RMConfig{
		Datasource: env.shared("FLUIG_RM_DATASOURCE"), BridgeDataset: env.shared("FLUIG_RM_BRIDGE_DATASET"),
		Service: env.shared("FLUIG_RM_SERVICE"), LoginDataset: env.shared("FLUIG_RM_LOGIN_DATASET"),
		Host: env.text("FLUIG_RM_HOST"), User: env.text("FLUIG_RM_USER"),
		Password: env.secret("FLUIG_RM_PASS"), PasswordCommand: env.text("FLUIG_RM_PASS_CMD"),
	}
	production := name != "teste"
	all, unreadable := variables.LoadSaved(getenv)
	if saved, isSaved := all[name]; c.Host != "" {
		production = production || saved.Production
	} else if unreadable != nil {
		return c, Errorf(ErrConfig, "cannot read the saved environments: %w", unreadable).WithHint("delete that file, and add them again with `fluig env add`")
	} else if isSaved {
		if production = saved.Production; len(env.problems) == 0 {
			if err := c.fillFrom(saved); err != nil {
				return c, err
			}
		}
	}
	c.Production = env.ownFlag("FLUIG_PRODUCTION", production) || name == "prod"
	c.ReadOnly = env.flag("FLUIG_READONLY", false)
	if env.flag("FLUIG_READONLY"+c.suffix(), false) {
		c.ReadOnly = true
	}

	c = c.withDefaults()
	if err := c.configError(env.problems); err != nil {
		return c, err
	}
	return c, c.validate()
}

// ParseSwitch reads an on/off variable. A mistyped value is an error, so that
// it cannot silently mean off.
func ParseSwitch(variable, value string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "1", "true", "yes", "on":
		return true, nil
	case "", "0", "false", "no", "off":
		return false, nil
	}
	return false, Errorf(ErrConfig, "%s is %q; use 1 or 0", variable, value)
}

// variable returns the name that a variable has in this environment.
func (c Config) variable(name string) string {
	if c.Name == "" || c.Name == "teste" {
		return name
	}
	return name + c.suffix()
}

func (c Config) suffix() string { return variables.Suffix(c.Name) }

type envReader struct {
	getenv   func(string) string
	own      func(string) string
	teste    bool // its own variables have two names: plain, and with _TESTE
	problems []string
}

// lookUp is verbatim. Agents pass an unset reference on as "${NAME}", and
// sending that would cost a login attempt.
func (e *envReader) lookUp(variable string) string {
	value := e.getenv(variable)
	trimmed := strings.TrimSpace(value)
	unexpanded := (strings.HasPrefix(trimmed, "${") || strings.HasPrefix(trimmed, "{env:")) && strings.HasSuffix(trimmed, "}")
	if trimmed == "" || unexpanded {
		return ""
	}
	return value
}

// secret returns a variable that belongs to this environment alone.
func (e *envReader) secret(name string) string {
	value := e.lookUp(e.own(name))
	if !e.teste {
		return value
	}
	suffixed := e.lookUp(name + "_TESTE")
	if value != "" && suffixed != "" && value != suffixed {
		e.problems = append(e.problems, fmt.Sprintf("%s and %s_TESTE differ, and both are for teste; keep one", name, name))
	}
	return cmp.Or(suffixed, value)
}

func (e *envReader) text(name string) string { return strings.TrimSpace(e.secret(name)) }

// sharedName returns this environment's name for a variable if that is set, and else the plain name.
func (e *envReader) sharedName(name string) string {
	own := e.own(name)
	if e.teste {
		own += "_TESTE"
	}
	if e.lookUp(own) == "" {
		return name
	}
	return own
}

func (e *envReader) shared(name string) string {
	return strings.TrimSpace(e.getenv(e.sharedName(name)))
}

func (e *envReader) positive(name string) int {
	value := e.shared(name)
	if value == "" {
		return 0
	}
	n, err := strconv.ParseInt(value, 10, 32)
	if err != nil || n <= 0 {
		e.problems = append(e.problems, fmt.Sprintf("%s is %q; use a positive whole number", e.sharedName(name), value))
	}
	return int(n)
}

// ownFlag is on if either of teste's two names for it is.
func (e *envReader) ownFlag(name string, unset bool) bool {
	on := e.flag(e.own(name), unset)
	return (e.teste && e.flag(name+"_TESTE", false)) || on
}

func (e *envReader) flag(variable string, unset bool) bool {
	value := e.getenv(variable)
	if strings.TrimSpace(value) == "" {
		return unset
	}
	on, err := ParseSwitch(variable, value)
	if err != nil {
		e.problems = append(e.problems, err.Error())
	}
	return on
}
