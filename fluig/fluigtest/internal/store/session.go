package store

import "time"

// Sessions holds the secrets that the server has handed out or seen, each under
// "kind:value" so that one kind cannot pass for another.
type Sessions map[string]Grant

// Grant is the user whom a secret stands for, and until when.
type Grant struct {
	Login   string
	Expires time.Time
}
