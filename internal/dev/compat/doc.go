// Package compat holds the tests that keep the promises of the last release: its commands,
// flags, tools, arguments and result keys, and the files that it stored.
//
// What the release offered and stored is in testdata. To record it, on the commit of a release:
//
//	make build && go test ./internal/dev/compat -record "$PWD/bin" && .ci/apidiff record
//
// The files there now come from commit 11c80ea.
package compat
