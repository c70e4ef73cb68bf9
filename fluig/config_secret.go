package fluig

import (
	"encoding/json"
	"fmt"
)

// String keeps credentials out of formatted output.
func (c Config) String() string { return fmt.Sprintf("%s (%s at %s)", c.Name, c.User, c.Host) }

// GoString is [Config.String].
func (c Config) GoString() string { return c.String() }

// MarshalJSON leaves credentials, their commands and the headers empty, also for a JSON log.
// A mask in their place could be read back and sent as a password.
func (c Config) MarshalJSON() ([]byte, error) {
	type fields Config
	c.Password, c.PasswordCommand, c.CookieCommand, c.JWT, c.Header = "", "", "", "", nil
	return json.Marshal(fields(c))
}

// String keeps the keys out of formatted output.
func (OAuthKeys) String() string { return "OAuth keys" }

// GoString is [OAuthKeys.String].
func (k OAuthKeys) GoString() string { return k.String() }

// MarshalJSON leaves every key empty.
func (OAuthKeys) MarshalJSON() ([]byte, error) {
	type fields OAuthKeys
	return json.Marshal(fields{})
}

// String keeps the password out of formatted output.
func (c RMConfig) String() string { return fmt.Sprintf("RM (%s at %s)", c.User, c.Host) }

// GoString is [RMConfig.String].
func (c RMConfig) GoString() string { return c.String() }

// MarshalJSON leaves the password and its command empty.
func (c RMConfig) MarshalJSON() ([]byte, error) {
	type fields RMConfig
	c.Password, c.PasswordCommand = "", ""
	return json.Marshal(fields(c))
}
