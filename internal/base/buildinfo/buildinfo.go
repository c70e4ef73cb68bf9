// Package buildinfo tells which release is running.
package buildinfo

import "runtime/debug"

var version string // set by the linker in release builds

// Version returns the release, or "devel" for a build from a checkout.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
