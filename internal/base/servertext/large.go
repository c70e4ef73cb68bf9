package servertext

import "fmt"

// Limits on the text of files that a change shows. No one reviews more, and a diff holds many copies of it.
const (
	MaxDiffSize = 1 << 20  // of one file
	MaxDiffText = 2 << 20  // after which a change shows only small files
	SmallFile   = 16 << 10 // is always shown
)

// LargeFile is the line that stands for a file past those limits in a change.
func LargeFile(size int64, sha256 string) string {
	return fmt.Sprintf("(%d bytes, too large to show; SHA-256 %s)", size, sha256)
}
