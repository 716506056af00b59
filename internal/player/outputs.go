package player

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/macro"
	"rote/internal/page"
)

// This file holds the steps that take something out of the page or the row.

// keep stores what a step has taken from outside. No saved secret gets into a variable this way, so none can be handed on.
func (f *flow) keep(step macro.Step, value any) {
	value, held := f.Page.MaskValue(value)
	if held {
		f.warn(fmt.Sprintf("%s holds *** in the place of a saved secret", step.Stores()))
	}
	f.store(step.Stores(), value)
}

func (f *flow) extract(step macro.Step, q page.Query) error {
	text, err := f.Page.Read(f.ctx, q, step.Options.Attr)
	if err == nil {
		f.keep(step, text)
	}
	return err
}

func (f *flow) extractList(step macro.Step, q page.Query) error {
	texts, err := f.Page.ReadList(f.ctx, q, step.Options.Attr)
	if err != nil {
		return err
	}
	items := make([]any, len(texts))
	for i, text := range texts {
		items[i] = text
	}
	f.keep(step, items)
	return nil
}

func (f *flow) extractTable(step macro.Step, q page.Query) error {
	rows, err := f.Page.ReadTable(f.ctx, q)
	if err != nil {
		return err
	}
	return f.storeJSON(step, rows)
}

func (f *flow) runScript(step macro.Step, q page.Query) error {
	value, err := f.Page.RunScript(f.ctx, step.Value, f.vars.Unsealed(), q.Timeout)
	if err != nil {
		return err
	}
	return f.storeJSON(step, value)
}

func (f *flow) storeJSON(step macro.Step, raw json.RawMessage) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return fault.New(fault.ScriptError, "cannot store the page's value: %v", err)
	}
	f.keep(step, value)
	return nil
}

func (f *flow) setVar(step macro.Step, _ page.Query) error {
	value, err := f.scope().Value(step.Value)
	if err == nil {
		f.store(step.Stores(), value)
	}
	return err
}

func (f *flow) screenshot(step macro.Step, q page.Query) error {
	name, err := f.scope().Fill(step.Value)
	if err != nil {
		return err
	}
	name = cmp.Or(strings.TrimSpace(name), fmt.Sprintf("row-%d-step-%d", f.result.Row, f.step))
	if !strings.HasSuffix(strings.ToLower(name), ".png") {
		name += ".png"
	}
	picture, err := f.Page.Screenshot(f.ctx, page.Shot{Element: q})
	if err != nil {
		return err
	}
	path, err := files.Place(f.Dir, name)
	if err != nil {
		return err
	}
	f.addFile(path)
	return os.WriteFile(path, picture.Data, 0o600)
}

func (f *flow) download(step macro.Step, q page.Query) error {
	name, err := f.scope().Fill(step.Value)
	if err != nil {
		return err
	}
	path, err := f.Page.Download(f.ctx, q, f.Dir, strings.TrimSpace(name))
	if err == nil {
		f.addFile(path)
	}
	return err
}

// webhookClient follows no redirect, which would turn the POST into a GET or hand the data to another host. It
// keeps no connection, since one that the server has closed would fail a request that cannot be repeated.
var webhookClient = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
}

func (f *flow) webhook(step macro.Step, q page.Query) error {
	address, err := f.scope().FillURL(step.Value)
	if err != nil {
		return err
	}
	body, err := json.Marshal(f.vars.Unsealed())
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(f.ctx, q.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSpace(address), bytes.NewReader(body))
	if err != nil || request.URL.Host == "" || (request.URL.Scheme != "http" && request.URL.Scheme != "https") {
		return fault.New(fault.InvalidArgument, "the webhook's address is not a URL that begins with http:// or https://")
	}
	if err := f.Page.CheckURL(request.URL.Scheme + "://" + request.URL.Host); err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	// The path and query of a webhook are often its secret, so only the host is named.
	host := request.URL.Host
	response, err := webhookClient.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
			return refusal{fault.New(fault.NavigationFailed, "cannot reach the webhook at %s: %v", host, failed.Err)}
		}
		f.sent = true
		switch {
		case f.ctx.Err() != nil:
			return context.Cause(f.ctx)
		case failed.Timeout():
			return fault.New(fault.Timeout, "the webhook at %s has not answered in %s", host, q.Timeout)
		}
		return fault.New(fault.NavigationFailed, "the webhook at %s gave no answer: %v", host, failed.Err)
	}
	defer response.Body.Close()
	f.sent = true
	// These two redirects say that the POST was taken, and lead to its result.
	if code := response.StatusCode; code >= http.StatusMultipleChoices && code != http.StatusFound && code != http.StatusSeeOther {
		return refusal{fault.New(fault.NavigationFailed, "the webhook at %s answered %s", host, response.Status)}
	}
	return nil
}
