package player

import (
	"bytes"
	"cmp"
	"encoding/json"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

// This file holds the steps that set a test up and judge it.

func (f *flow) assert(step macro.Step, q page.Query) error {
	f.Page.NoteCheck(step.Value, "")
	written, err := macro.ParseAssertion(step.Value)
	if err != nil {
		return err
	}
	filled, err := f.scope().FillAssertion(written)
	if err != nil {
		return err
	}
	if written.Kind == macro.AssertScript {
		return f.assertScript(written.Arg, q)
	}
	if written.Kind == macro.AssertElements {
		return f.Page.VerifyElements(f.ctx, q, filled, page.Traits{Attributes: step.Options.Attributes, Properties: step.Options.Properties})
	}
	if written.Kind != macro.AssertThat {
		return f.Page.Verify(f.ctx, q, filled, step.Options.Attr)
	}
	f.Page.NoteCheck(written.Arg, filled.Arg)
	condition, err := macro.ParseCondition(written.Arg)
	if err != nil {
		return err
	}
	if holds, err := condition.Holds(f.scope()); holds || err != nil {
		return err
	}
	expected, actual := f.Page.LastCheck()
	return fault.New(fault.AssertionFailed, "expected that %s, but it is false that %s", expected, actual)
}

func (f *flow) request(step macro.Step, q page.Query) error {
	address, err := f.address(step.Value)
	if err != nil {
		return err
	}
	message, err := f.scope().FillMessage(step.Options)
	if err != nil {
		return err
	}
	answer, err := f.Page.Request(f.ctx, page.Call{URL: address, Method: step.Method(), Message: message, Expect: step.Options.Status, Timeout: q.Timeout})
	wrote := answer.WasSent && step.MaySend()
	if wrote {
		f.sent, f.session.hasPosted = true, true
	}
	// A server that fails, or says nothing, may have stored it all the same.
	isOpen := wrote && (answer.Status == 0 || answer.Status >= http.StatusInternalServerError)
	switch {
	case err == nil:
		f.keep(step, responseValue(answer))
		return nil
	case isOpen || isInterruption(err):
		return err
	}
	return refusal{err}
}

func responseValue(answer page.Response) map[string]any {
	headers := map[string]any{}
	for name, values := range answer.Header {
		if name != "Set-Cookie" {
			headers[strings.ToLower(name)] = strings.Join(values, ", ")
		}
	}
	return map[string]any{"status": json.Number(strconv.Itoa(answer.Status)), "headers": headers, "body": bodyValue(answer)}
}

func bodyValue(answer page.Response) any {
	body := answer.Content
	kind, params, _ := mime.ParseMediaType(answer.Header.Get("Content-Type"))
	if encoding, _ := charset.Lookup(params["charset"]); encoding != nil {
		if decoded, err := encoding.NewDecoder().Bytes(body); err == nil {
			body = decoded
		}
	}
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	var value any
	decoder := json.NewDecoder(bytes.NewReader(body))
	if decoder.UseNumber(); strings.HasSuffix(kind, "json") && json.Valid(body) && decoder.Decode(&value) == nil {
		return value
	}
	return strings.ToValidUTF8(string(body), "\uFFFD")
}

func (f *flow) mock(step macro.Step, q page.Query) error {
	pattern, err := f.scope().FillURLPattern(step.Value)
	if err != nil {
		return err
	}
	message, err := f.scope().FillMessage(step.Options)
	if err != nil {
		return err
	}
	return f.Page.Mock(f.ctx, page.Mock{Pattern: pattern, Method: step.Method(), Status: step.Options.Status, Message: message}, q.Timeout)
}

func (r *row) clearMocks() {
	place := r.place
	r.place = "at the end"
	for _, unused := range r.Page.ClearMocks() {
		r.warn("the mock for " + unused + " has answered no request; check its pattern, and that it stands before the step that makes the request")
	}
	r.place = place
}

func (f *flow) setViewport(step macro.Step, _ page.Query) error {
	size, err := parsed(f, step.Value, macro.ParseSize)
	if err != nil {
		return err
	}
	device, err := macro.ParseDevice(step.Options.Device)
	if err := cmp.Or(err, f.Page.SetViewport(f.ctx, size)); err != nil {
		return err
	}
	return f.Page.SetDevice(f.ctx, device)
}
