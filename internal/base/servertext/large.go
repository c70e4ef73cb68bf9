package servertext

import "fmt"

// MaxDiffSize is the largest file whose text a change shows. No one reviews a longer one, and a diff holds many copies of it.
const MaxDiffSize = 1 << 20

// LargeFile is the line that stands for a larger file in a change.
func LargeFile(size int64, sha256 string) string {
	return fmt.Sprintf("(%d bytes, too large to show; SHA-256 %s)", size, sha256)
}
