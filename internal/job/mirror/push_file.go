package mirror

import (
	"bytes"
	"context"
	"io"
	"os"
	"path"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

const sentMark = "sent "

func markOfSent(doc ged.Document) string { return sentMark + strconv.Itoa(doc.Version) }

func (p *push) pushFile(ctx context.Context, f pair) (Item, error) {
	item, last := Item{Path: f.path, DocumentID: f.id}, p.ledger.get(f.path, f.id)
	here, err := p.inspect(f.path, last.content)
	theirs := ""
	switch {
	case err != nil || f.id == 0:
	case f.mark == last.Mark:
		theirs = last.Sum
	default:
		theirs, _, err = fetch(ctx, f.remote, io.Discard)
	}
	if err != nil {
		return item, err
	}
	switch item.Status, item.Note = p.judge(here.Sum, theirs, last.Sum); item.Status {
	case Unchanged:
		return item, p.remember(f.entry, here)
	case Kept, Conflict:
		return item, nil
	default:
	}
	file, err := p.openToSend(f, here.Size)
	if err != nil {
		return item, err
	}
	defer file.Close()
	var doc ged.Document
	switch item.Bytes = here.Size; {
	case p.DryRun:
		return item, nil
	case item.Status == Created:
		doc, err = p.documents.Upload(ctx, f.parentID, path.Base(f.path), file, here.Size, ged.TransferOptions{})
	default:
		doc, err = p.replace(ctx, f, file, here.Size, theirs)
	}
	if err != nil {
		return item, err
	}
	item.DocumentID = doc.ID
	return item, p.remember(entry{f.path, remote{id: doc.ID, name: doc.Name, mark: markOfSent(doc)}}, here)
}

// openToSend refuses what a dry run should also show as failing.
func (p *push) openToSend(f pair, size int64) (*os.File, error) {
	switch {
	case f.parentID == ged.RootID: // its listing may show only folders, so every run would send the file again
		return nil, fluig.Errorf(fluig.ErrInvalid, "the root takes only folders")
	case f.id != 0 && size > ged.MaxReplaceSize:
		return nil, fluig.Errorf(fluig.ErrInvalid, "only a file of at most %d MiB can replace a document: give it another name", ged.MaxReplaceSize>>20)
	}
	file, err := p.Files.Open(p.local(f.path))
	if err != nil || p.Check == nil {
		return file, err
	}
	if err := p.Check(f.path, io.NewSectionReader(file, 0, size)); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// replace leaves it to the client's change hook to store the server's copy. expected is that copy's sum.
func (p *push) replace(ctx context.Context, f pair, file io.Reader, size int64, expected string) (ged.Document, error) {
	p.replacing.Lock()
	defer p.replacing.Unlock()
	if !p.Overwrite {
		sum, _, err := fetch(ctx, f.remote, io.Discard)
		if err != nil {
			return ged.Document{}, err
		}
		if sum != expected {
			return ged.Document{}, fluig.Errorf(fluig.ErrConflict, "the server's copy was edited too").WithHint("compare them, or use %s", hint.Arg("force"))
		}
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(file, ged.MaxReplaceSize+1)); err != nil {
		return ged.Document{}, err
	}
	return p.documents.Replace(ctx, f.doc, data.Bytes())
}
