package script

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
)

func (r *Runtime) callREST(call RESTCall) (RESTAnswer, error) {
	call.Method = strings.ToUpper(cmp.Or(call.Method, http.MethodGet))
	answer, answered, err := ask(r.env.Hooks.REST, call)
	if !answered {
		err = missingStub{"the REST call " + call.Method + " " + strings.TrimSpace(call.Service+" "+call.Endpoint), call}
	}
	answer.Status = cmp.Or(answer.Status, http.StatusOK)
	return answer, err
}

// invoke is that of getAuthorizeClientService. An HTTP error is an answer, not an exception.
func (r *Runtime) invoke(request string) (java.Object, error) {
	var in struct {
		ServiceCode, Endpoint, Method, StrParams string
		Params                                   json.RawMessage
		Headers                                  map[string]any
	}
	if err := json.Unmarshal([]byte(request), &in); err != nil {
		return nil, fmt.Errorf("the argument of invoke is not valid: %w", err)
	}
	call := RESTCall{Service: in.ServiceCode, Method: in.Method, Endpoint: in.Endpoint, Body: cmp.Or(in.StrParams, string(in.Params)), Headers: map[string]string{}}
	for name, value := range in.Headers {
		call.Headers[name] = fmt.Sprint(value)
	}
	answer, err := r.callREST(call)
	return java.NewBean("AuthorizeClientSdkServiceVO", map[string]any{
		"result": answer.Body, "httpStatusResult": answer.Status, "description": in.ServiceCode + ":SUCCESS",
		"serviceCode": in.ServiceCode, "endpoint": in.Endpoint, "method": in.Method, "companyId": r.env.Company,
	}), err
}

func urlClass(r *Runtime) *java.Class {
	return &java.Class{New: func(address string) java.Object {
		return java.NewObject("java.net.URL", java.Members{
			"openConnection": func(...any) java.Object { return r.urlConnection(address) },
			"openStream":     (&connection{r: r, call: RESTCall{Endpoint: address}}).input,
		})
	}}
}

// connection is HttpURLConnection. It sends when the answer is first needed.
type connection struct {
	r       *Runtime
	call    RESTCall
	written func() []byte
	answer  *RESTAnswer
}

func (r *Runtime) urlConnection(address string) java.Object {
	output, written := java.NewStream(nil)
	c := &connection{r: r, call: RESTCall{Endpoint: address, Headers: map[string]string{}}, written: written}
	setHeader := func(name, value string) { c.call.Headers[name] = value }
	members := java.Members{
		"setRequestMethod":   func(method string) { c.call.Method = method },
		"setRequestProperty": setHeader, "addRequestProperty": setHeader,
		"getOutputStream": func() java.Object { c.call.Method = cmp.Or(c.call.Method, http.MethodPost); return output },
		"getInputStream":  c.input,
		"getErrorStream":  c.body,
		"getResponseCode": c.send,
		"getResponseMessage": func() (string, error) {
			status, err := c.send()
			return http.StatusText(status), err
		},
	}
	for name := range strings.FieldsSeq("connect disconnect setDoOutput setDoInput setUseCaches setConnectTimeout setReadTimeout setInstanceFollowRedirects") {
		members[name] = java.Ignore
	}
	return java.NewObject("java.net.HttpURLConnection", members)
}

func (c *connection) send() (status int, err error) {
	if c.answer == nil {
		if c.written != nil {
			c.call.Body = string(c.written())
		}
		answer, err := c.r.callREST(c.call)
		if err != nil {
			return 0, err
		}
		c.answer = &answer
	}
	return c.answer.Status, nil
}

func (c *connection) body() (java.Object, error) {
	if _, err := c.send(); err != nil {
		return nil, err
	}
	stream, _ := java.NewStream([]byte(c.answer.Body))
	return stream, nil
}

func (c *connection) input() (java.Object, error) {
	stream, err := c.body()
	if err == nil && c.answer.Status >= http.StatusBadRequest {
		err = fmt.Errorf("java.io.IOException: Server returned HTTP response code: %d for URL: %s", c.answer.Status, c.call.Endpoint)
	}
	return stream, err
}
