//go:build !linux

package main

// uncache matters only to memory, which is measured only on Linux.
func uncache(string) error { return nil }
