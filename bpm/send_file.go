package bpm

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// MaxUploadSize is the most that the files of one start or move may add up to, in bytes.
// They travel inside a single SOAP message.
const MaxUploadSize = 64 << 20

// File is an attachment to send with a start or a move.
type File struct {
	Name    string // without a folder
	Content []byte
}

func (f File) String() string { return f.Name + " (" + strconv.Itoa(len(f.Content)) + " bytes)" }

func checkFiles(files []File) error {
	total := 0
	for i, f := range files {
		switch total += len(f.Content); {
		case strings.TrimSpace(f.Name) == "" || strings.ContainsAny(f.Name, `/\`):
			return fluig.Errorf(fluig.ErrInvalid, "%q is not a name for an attachment", f.Name).WithHint("give a file name without folders")
		case slices.ContainsFunc(files[:i], func(other File) bool { return strings.EqualFold(other.Name, f.Name) }):
			return fluig.Errorf(fluig.ErrInvalid, "two attachments are named %q", f.Name).WithHint("rename one of them")
		case total > MaxUploadSize:
			return fluig.Errorf(fluig.ErrInvalid, "the attachments add up to more than %d MiB", MaxUploadSize>>20).WithHint("send them in separate moves")
		}
	}
	return nil
}

// filesPart numbers the files after those that the request already has.
func filesPart(files []File, requestID, lastSequence int) soap.Part {
	var items []soap.Part
	for i, f := range files {
		items = append(items, soap.Group("item",
			soap.Value("attachmentSequence", lastSequence+i+1),
			soap.Group("attachments", soap.Value("attach", true), soap.Value("editing", false), soap.Value("fileName", f.Name),
				soap.Value("fileSize", len(f.Content)), soap.Value("filecontent", f.Content), soap.Value("principal", false)),
			soap.Value("companyId", soap.Company), soap.Value("deleted", false), soap.Value("description", f.Name), soap.Value("fileName", f.Name),
			soap.Value("newAttach", true), soap.Value("processInstanceId", requestID), soap.Value("size", len(f.Content))))
	}
	return soap.Group("attachments", items...)
}

// missingFiles warns of each file that does not show among the attachments after lastSequence.
func (s *Service) missingFiles(ctx context.Context, id int, files []File, lastSequence int) (warnings []string) {
	if len(files) == 0 {
		return nil
	}
	list, err := s.Attachments(ctx, id)
	if err != nil {
		return []string{"the attachments could not be read back: " + err.Error()}
	}
	for _, f := range files {
		if !slices.ContainsFunc(list, func(a Attachment) bool {
			return a.Sequence > lastSequence && (a.Name == f.Name || a.Description == f.Name)
		}) {
			warnings = append(warnings, f.Name+" does not show among the attachments")
		}
	}
	return warnings
}
