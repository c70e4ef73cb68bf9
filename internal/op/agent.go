package op

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/internal/files/output"
)

// Agents' clients cut or drop longer results without telling the model.
const (
	maxMessageSize = 2_500
	maxReplySize   = 37_000 // with an error's message, under 40,000
	usualRowsSize  = 10_000 // for rows, unless the call asks for a number of them
)

// Answer runs req with JSON arguments, as an agent's call. It always returns an
// object to show: the result, or a [Failure] with any result that came with it.
func (r *Runner) Answer(ctx context.Context, req *Request, arguments []byte) (json.RawMessage, error) {
	var answer json.RawMessage
	req.Deliver = func(result any) (err error) {
		answer, err = reply(req.Op, req.Args, result)
		return err
	}
	start := time.Now()
	var err error
	if req.Args, err = ParseArgs(arguments); err != nil {
		r.audit(req, start, err)
	} else if err = r.Run(ctx, req); err == nil {
		return answer, nil
	}
	failure := req.Failure(err)
	failure.Message, _ = Cut(r.Redact(failure.Message), maxMessageSize)
	answer, _ = output.Marshal(struct {
		Failure
		Result json.RawMessage `json:"result,omitempty"`
	}{failure, answer})
	return answer, err
}

// reply encodes a result as one JSON object within the size that every client
// passes on whole. What is left out is said, with the marker.
func reply(o *Op, args Args, result any) (json.RawMessage, error) {
	added := map[string]any{}
	if args["env"] == Demo {
		added["standIn"] = true
	}
	if rows, ok := result.(*output.Rows); ok {
		budget := usualRowsSize
		if args["limit"] != nil || args["serverLimit"] != nil || args["pageSize"] != nil {
			budget = maxReplySize - 2000
		}
		var err error
		if result, err = FirstRows(rows, budget); err != nil {
			return nil, err
		}
	}
	data, err := output.Marshal(Extended{result, added})
	if err != nil || Length(string(data)) <= maxReplySize {
		return data, err
	}
	return shrink(data, o.List)
}

func omissionNotice(omitted, total int, what string) string {
	return fmt.Sprintf("%s %d of %d %s omitted; narrow the call, ask for smaller pages, or get everything in a file with destino]", Marker, omitted, total, what)
}

// FirstRows returns the rows that fit in budget bytes. It reads the whole stream,
// so that the total is true and a cut stream is an error.
func FirstRows(rows *output.Rows, budget int) (any, error) {
	total, kept := 0, 0
	first := output.Rows{Columns: rows.Columns, Summary: rows.Summary, All: func(yield func([]jsontext.Value, error) bool) {
		for row, err := range rows.All {
			if err != nil {
				yield(nil, err)
				return
			}
			if total++; budget > 0 {
				budget -= rowSize(rows.Columns(), row)
			}
			if budget > 0 || total == 1 {
				if kept++; !yield(row, nil) {
					return
				}
			}
		}
	}}
	var data bytes.Buffer
	if err := output.Write(&data, &first, output.Options{Format: output.JSON}); err != nil || kept == total {
		return json.RawMessage(data.Bytes()), err
	}
	var table map[string]json.RawMessage
	if err := json.Unmarshal(data.Bytes(), &table); err != nil {
		return nil, err
	}
	if string(table["total"]) == strconv.Itoa(kept) { // a summary may have given its own
		table["total"] = json.RawMessage(strconv.Itoa(total))
	}
	return Extended{table, map[string]any{"truncated": true, "notice": omissionNotice(total-kept, total, "rows")}}, nil
}

func rowSize(columns []string, row []jsontext.Value) (size int) {
	for i, cell := range row {
		size += len(columns[i]) + max(len(cell), len("null")) + len(`"":,`)
	}
	return size + len("{}")
}

// shrink cuts the largest members of an object until it fits: a list loses its
// last items, a text its end, and anything else is cut as its JSON text.
func shrink(data []byte, list string) (json.RawMessage, error) {
	var object map[string]json.RawMessage
	if err := json.Unmarshal(data, &object); err != nil {
		return nil, err
	}
	object["truncated"] = json.RawMessage("true")
	const room = 300 // for the notice
	for range 16 {
		data, err := output.Marshal(object)
		excess := Length(string(data)) - maxReplySize
		if err != nil || excess <= 0 {
			return data, err
		}
		largest := list
		for name, member := range object {
			if len(member) > len(object[largest]) {
				largest = name
			}
		}
		var notice string
		if object[largest], notice = shrinkMember(object[largest], excess+room); notice != "" {
			object["notice"], _ = output.Marshal(notice + " in " + largest)
		}
	}
	text, _ := Cut(string(data), maxReplySize/4)
	return output.Marshal(map[string]any{"truncated": true, "text": text})
}

func shrinkMember(member json.RawMessage, excess int) (smaller json.RawMessage, notice string) {
	var items []json.RawMessage
	if json.Unmarshal(member, &items) == nil && len(items) > 1 {
		kept := len(items)
		for ; excess > 0 && kept > 1; kept-- {
			excess -= Length(string(items[kept-1])) + 1
		}
		smaller, _ = output.Marshal(items[:kept])
		return smaller, omissionNotice(len(items)-kept, len(items), "items")
	}
	var text string
	if json.Unmarshal(member, &text) != nil {
		text = string(member)
	}
	// Escapes make text longer as JSON, and unevenly so.
	want := max(Length(string(member))-excess, 0)
	for limit := want; ; limit = limit * 7 / 8 {
		cut, _ := Cut(text, limit)
		if smaller, _ = output.Marshal(cut); limit == 0 || Length(string(smaller)) <= want+200 {
			return smaller, ""
		}
	}
}
