package soap

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// Download is [Service.Do] for an answer that holds one file as base64, in the named child of its
// response element. The file goes to w as it arrives. After an error, w may hold part of it.
func (s Service) Download(ctx context.Context, c *fluig.Client, call Call, element string, w io.Writer) error {
	req, err := s.request(ctx, c, call)
	if err != nil {
		return err
	}
	resp, err := c.Do(ctx, req)
	if err != nil {
		return faultIn(c, call, err)
	}
	defer resp.Body.Close()
	body := &io.LimitedReader{R: resp.Body, N: fluig.MaxAnswerSize + 1}
	envelope, err := copyContent(w, bufio.NewReaderSize(body, 64<<10), call.Operation, element)
	if body.N == 0 {
		return fluig.Errorf(fluig.ErrTooLarge, "the answer to %s is over %d MiB", req, fluig.MaxAnswerSize>>20)
	}
	if err != nil {
		return err
	}
	var answer struct {
		Children []struct {
			XMLName xml.Name
			Text    string `xml:",chardata"`
		} `xml:",any"`
	}
	if err := decodeAnswer(c, call, req, envelope, &answer); err != nil {
		return err
	}
	for _, child := range answer.Children {
		if child.XMLName.Local == element {
			rest, err := base64.StdEncoding.DecodeString(strings.TrimSpace(child.Text))
			if err != nil {
				return c.BadAnswer(req, fmt.Errorf("the file did not come as base64: %w", err))
			}
			_, err = w.Write(rest)
			return err
		}
	}
	return nil
}

// copyContent decodes the plain base64 at the start of the element, and returns the envelope without it.
// The XML parser then checks that envelope, and reads whatever is left of the content.
func copyContent(w io.Writer, body *bufio.Reader, operation, element string) ([]byte, error) {
	head, err := body.Peek(body.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	before, _, found := bytes.Cut(head, []byte("<"+element+">"))
	parent := before[max(bytes.LastIndexByte(before, '<'), 0):]
	if !found || !bytes.Contains(parent, []byte(operation+"Response")) {
		return io.ReadAll(body)
	}
	envelope := bytes.NewBuffer(bytes.Clone(head[:len(before)+len(element)+2]))
	_, _ = body.Discard(envelope.Len()) // they were just peeked
	var content []byte
	for {
		text, err := body.Peek(body.Size())
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if end := bytes.IndexFunc(text, isNotBase64); end >= 0 {
			text = text[:end]
		}
		if text = text[:len(text)/4*4]; len(text) == 0 {
			_, err := envelope.ReadFrom(body)
			return envelope.Bytes(), err
		}
		content, _ = base64.StdEncoding.AppendDecode(content[:0], text) // whole groups of its alphabet
		if _, err := w.Write(content); err != nil {
			return nil, err
		}
		_, _ = body.Discard(len(text))
	}
}

func isNotBase64(r rune) bool {
	return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '/' || r > '9') && r != '+'
}
