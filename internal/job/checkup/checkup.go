// Package checkup tells users whether this program and their server get along.
package checkup

import "github.com/go-fluig/go-fluig/fluig"

// ErrFailed is the code of a report that holds a failure.
const ErrFailed fluig.Code = "CHECKS_FAILED"

// Status is how one check or read went.
type Status string

// The statuses.
const (
	OK              Status = "ok"
	Skipped         Status = "skipped"
	Warning         Status = "warning"
	Failed          Status = "failed"
	UnexpectedShape Status = "unexpected_shape"
)
