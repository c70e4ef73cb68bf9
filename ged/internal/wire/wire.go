// Package wire holds what the document and form services have in common.
package wire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// Namespace is that of the document, folder and form services.
const Namespace = "http://ws.dm.ecm.technology.totvs.com/"

// CheckID refuses what cannot be a document id. what names it, as in "folder".
func CheckID(what string, id int) error {
	if id < 1 || id > math.MaxInt32 {
		return fluig.Errorf(fluig.ErrInvalid, "%d is not a %s id", id, what).WithHint("give a number from 1 to %d", math.MaxInt32)
	}
	return nil
}

// Receipt is the answer to a SOAP write.
type Receipt struct {
	ID      int    `xml:"documentId"`
	Version int    `xml:"version"`
	Message string `xml:"webServiceMessage"`
}

// Write sends a SOAP write. A refusal, which has the shape of a success, is an error.
func Write(ctx context.Context, c *fluig.Client, service soap.Service, operation string, parts []soap.Part) (Receipt, error) {
	var answer struct {
		Items []Receipt `xml:"result>item"`
	}
	if err := service.Do(ctx, c, soap.Call{Effect: fluig.Write, Operation: operation, Parts: parts}, &answer); err != nil {
		return Receipt{}, err
	}
	if len(answer.Items) == 0 || answer.Items[0].Message == "" {
		return Receipt{}, c.BadAnswer(fluig.Request{Effect: fluig.Write, Method: http.MethodPost, Path: service.Path}, errors.New("no result"))
	}
	receipt := answer.Items[0]
	if !strings.EqualFold(strings.TrimSpace(receipt.Message), "ok") {
		return Receipt{}, Refusal(c, receipt.Message)
	}
	return receipt, nil
}

// Refusal is the error for a reason that the server gave inside a 200.
func Refusal(c *fluig.Client, reason string) error {
	return &fluig.Error{Code: fluig.ErrRefused, Env: c.Config().Name, Message: servertext.Clean(c.Redact(reason))}
}

// Attachment is one file of a SOAP write.
func Attachment(name string, content []byte, principal bool) soap.Part {
	return soap.Group("item", soap.Value("fileName", name), soap.Value("fileSize", len(content)),
		soap.Value("filecontent", content), soap.Value("principal", principal))
}

// Upload is a multipart POST whose last part, named file, streams from what open returns.
// Its length is known beforehand, because some proxies refuse chunked bodies.
func Upload(path string, fields [][2]string, fileName string, size int64, open func() io.Reader) fluig.Request {
	var frame bytes.Buffer // which does not fail
	writer := multipart.NewWriter(&frame)
	for _, field := range fields {
		_ = writer.WriteField(field[0], field[1])
	}
	_, _ = writer.CreateFormFile("file", fileName)
	split := frame.Len()
	_ = writer.Close()
	return fluig.Request{
		Effect: fluig.Write, Method: http.MethodPost, Path: path,
		ContentType: writer.FormDataContentType(), StreamSize: int64(frame.Len()) + size,
		Stream: func() (io.Reader, error) {
			return io.MultiReader(bytes.NewReader(frame.Bytes()[:split]), open(), bytes.NewReader(frame.Bytes()[split:])), nil
		},
	}
}

// Answered reports that the server itself refused this one request, so another route may work.
func Answered(err error) bool {
	switch fluig.CodeOf(err) {
	case fluig.ErrNotFound, fluig.ErrForbidden, fluig.ErrRefused, fluig.ErrServer, fluig.ErrBadAnswer:
		return true
	}
	return false
}

// NewID writes an id after prefix for [fluig.Client.Created], which takes "" for none.
func NewID(prefix string, id int) string {
	if id == 0 {
		return ""
	}
	return prefix + strconv.Itoa(id)
}
