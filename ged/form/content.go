package form

import (
	"bytes"
	"context"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// content returns one file, which is empty if the server has nothing under that name and version.
func (s *Service) content(ctx context.Context, id, version int, name string) ([]byte, error) {
	s.inFlight <- struct{}{}
	defer func() { <-s.inFlight }()
	held, _ := ctx.Value(heldFilesKey{}).([]File)
	var file contentBuffer
	for _, f := range held {
		if f.Name == name {
			file.alike = append(file.alike, f.Content)
		}
	}
	err := cardIndexService.Download(ctx, s.client, soap.Call{Effect: fluig.Read, Operation: "getCardIndexContent", Parts: soap.Auth(
		soap.Value("documentId", id), soap.Value("colleagueId", soap.UserCode), soap.Value("version", version), soap.Value("nomeArquivo", name))}, "folder", &file)
	if err != nil && !soap.IsNullResult(err) {
		return nil, err
	}
	return file.content(), nil
}

type heldFilesKey struct{}

// holding tells the reads under ctx which files are in memory already. A save reads a form four
// times (to edit it, back it up, see that nobody changed it, and verify), and so keeps one copy.
func holding(ctx context.Context, files []File) context.Context {
	held, _ := ctx.Value(heldFilesKey{}).([]File)
	return context.WithValue(ctx, heldFilesKey{}, slices.Concat(held, files))
}

// contentBuffer gathers a file. It allocates nothing while the file is the start of one that is held.
type contentBuffer struct {
	alike  [][]byte
	size   int
	chunks [][]byte
}

func (b *contentBuffer) Write(p []byte) (int, error) {
	if len(b.alike) > 0 {
		start := b.alike[0][:b.size]
		b.alike = slices.DeleteFunc(b.alike, func(held []byte) bool { return !bytes.HasPrefix(held[b.size:], p) })
		b.chunks = append(b.chunks[:0], start)
	}
	if b.size += len(p); len(b.alike) == 0 {
		b.chunks = append(b.chunks, bytes.Clone(p))
	}
	return len(p), nil
}

// content is never nil, which would mean a lost file.
func (b *contentBuffer) content() []byte {
	switch {
	case b.size == 0:
		return []byte{}
	case len(b.alike) > 0:
		return b.alike[0][:b.size:b.size]
	}
	return bytes.Join(b.chunks, nil)
}
