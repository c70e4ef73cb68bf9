// Package imports tests that the module's packages are layered as docs/architecture.md says.
package imports
