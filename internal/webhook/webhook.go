// Package webhook posts JSON to an address, once.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"rote/internal/fault"
)

// Outcome says how far a request came.
type Outcome int

// The outcomes.
const (
	NotSent Outcome = iota
	Unanswered
	Answered
)

// client follows no redirect, which would turn the POST into a GET or hand the data to another host. It
// keeps no connection, since one that the server has closed would fail a request that cannot be repeated.
var client = &http.Client{
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
}

// Post sends a value, unless allow refuses the address's origin.
func Post(ctx context.Context, address string, value any, timeout time.Duration, allow func(origin string) error) (Outcome, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return NotSent, err
	}
	timed, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var isConnected atomic.Bool
	timed = httptrace.WithClientTrace(timed, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { isConnected.Store(true) }})
	request, err := http.NewRequestWithContext(timed, http.MethodPost, strings.TrimSpace(address), bytes.NewReader(body))
	if err != nil || request.URL.Host == "" || (request.URL.Scheme != "http" && request.URL.Scheme != "https") {
		return NotSent, fault.New(fault.InvalidArgument, "the webhook's address is not a URL that begins with http:// or https://")
	}
	// The path and query of a webhook are often its secret, so only the host is named.
	host := request.URL.Host
	if err := allow(request.URL.Scheme + "://" + host); err != nil {
		return NotSent, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		switch {
		case !isConnected.Load():
			return NotSent, fault.New(fault.NavigationFailed, "cannot reach the webhook at %s: %v", host, failed.Err)
		case ctx.Err() != nil:
			return Unanswered, context.Cause(ctx)
		case failed.Timeout():
			return Unanswered, fault.New(fault.Timeout, "the webhook at %s has not answered in %s", host, timeout)
		}
		return Unanswered, fault.New(fault.NavigationFailed, "the webhook at %s gave no answer: %v", host, failed.Err)
	}
	defer response.Body.Close()
	// These two redirects say that the POST was taken, and lead to its result.
	if code := response.StatusCode; code >= http.StatusMultipleChoices && code != http.StatusFound && code != http.StatusSeeOther {
		return Answered, fault.New(fault.NavigationFailed, "the webhook at %s answered %s", host, response.Status)
	}
	return Answered, nil
}
