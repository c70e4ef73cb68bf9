package servertext

import "strings"

// CutMarker starts the notice that follows cut text.
const CutMarker = "[… cortado:"

// IndexCut returns the offset of a notice that the text was cut, or -1.
func IndexCut(text string) int {
	// fluig-mcp cuts dataset history with a marker of its own.
	return max(strings.Index(text, CutMarker), strings.Index(text, "/* …truncado ("))
}
