// Package version says which build of talkerd this is.
package version

import "runtime/debug"

// String returns the tag or commit that the Go toolchain stamped on the binary.
func String() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Version
	}
	return "unknown"
}
