package layout

import (
	"errors"

	"github.com/go-fluig/go-fluig/internal/studio/javaser"
)

// Metadata is Studio's record of where a form was published: the .metadata file in its folder.
type Metadata struct {
	Main         string        // the main HTML file
	Publications []Publication // the latest comes first
}

// Publication is a form as one server knew it.
type Publication struct {
	Server     string // the developer's own label, not an address
	ID         int
	Title      string
	Dataset    string
	Descriptor string
}

// ParseMetadata reads a .metadata file.
func ParseMetadata(data []byte) (Metadata, error) {
	root, err := javaser.Decode(data)
	if err != nil {
		return Metadata{}, err
	}
	if root.Field("dtos") == nil {
		return Metadata{}, errors.New("it lists no publications")
	}
	m := Metadata{Main: root.Field("principalFileName").Text()}
	for i, dto := range root.Field("dtos").Items() {
		m.Publications = append(m.Publications, Publication{
			Server:     dto.Field("serverName").Text(),
			ID:         int(dto.Field("documentId").Int()),
			Title:      dto.Field("documentDescription").Text(),
			Dataset:    dto.Field("serviceName").Text(),
			Descriptor: dto.Field("cardDescription").Text(),
		})
		if m.Publications[i].Server == root.Field("lastServerName").Text() {
			m.Publications[0], m.Publications[i] = m.Publications[i], m.Publications[0]
		}
	}
	return m, nil
}
