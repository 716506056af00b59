// Package llm asks a language model short questions, at OpenRouter or any endpoint that speaks OpenAI's chat
// completions. It sends what it is given: callers mask secrets first.
package llm

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"rote/internal/fault"
)

// DefaultURL is the base URL that is used when none is given.
const DefaultURL = "https://openrouter.ai/api/v1"

// timeout covers one question with its retries. Reasoning models think for tens of seconds.
const timeout = 90 * time.Second

// Client talks to one model. It is safe for concurrent use.
type Client struct {
	model, key string
	endpoint   *url.URL
	http       *http.Client
	timeout    time.Duration
	// bare is set once the model has refused the usual request and taken one with no options.
	bare atomic.Bool
}

// FromEnv gives the client that ROTE_MODEL, ROTE_MODEL_URL and ROTE_MODEL_KEY describe, or nil when ROTE_MODEL is
// not set. It makes no connection.
func FromEnv() (*Client, error) {
	model := strings.TrimSpace(os.Getenv("ROTE_MODEL"))
	if model == "" {
		return nil, nil
	}
	return New(model, os.Getenv("ROTE_MODEL_URL"), os.Getenv("ROTE_MODEL_KEY"))
}

// New gives a client for a model at a base URL, which is DefaultURL when empty.
func New(model, base, key string) (*Client, error) {
	key = strings.TrimSpace(key)
	// The URL is never quoted: people paste keys into the wrong variable.
	endpoint, err := url.Parse(cmp.Or(strings.TrimSpace(base), DefaultURL))
	if err != nil || endpoint.Hostname() == "" || endpoint.Scheme != "https" && endpoint.Scheme != "http" {
		return nil, fault.New(fault.InvalidArgument, "ROTE_MODEL_URL is not an http or https URL. Give a base URL such as %s", DefaultURL)
	}
	switch host := strings.ToLower(endpoint.Hostname()); {
	case endpoint.User != nil:
		return nil, fault.New(fault.InvalidArgument, "ROTE_MODEL_URL holds a user name or password. Put the key in ROTE_MODEL_KEY")
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fault.New(fault.InvalidArgument, "ROTE_MODEL_KEY holds a space or a character that no key has. Give the key alone, without \"Bearer\"")
	case key == "" && host == "openrouter.ai":
		return nil, fault.New(fault.InvalidArgument, "ROTE_MODEL is set but ROTE_MODEL_KEY is not. Set it to your OpenRouter key, or set ROTE_MODEL_URL to a server that needs none")
	case key != "" && endpoint.Scheme == "http" && !loopback(host):
		return nil, fault.New(fault.Forbidden, "ROTE_MODEL_KEY would travel unencrypted to %s. Use https in ROTE_MODEL_URL", host)
	}
	endpoint.Path = strings.TrimSuffix(strings.TrimRight(endpoint.Path, "/"), "/chat/completions") + "/chat/completions"

	transport := &http.Transport{ForceAttemptHTTP2: true, IdleConnTimeout: 30 * time.Second, TLSHandshakeTimeout: 10 * time.Second}
	if endpoint.Scheme == "https" { // a proxy could read a plain request
		transport.Proxy = http.ProxyFromEnvironment
	}
	return &Client{model: model, key: key, endpoint: endpoint, timeout: timeout, http: &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Model is the name of the model that is asked.
func (c *Client) Model() string { return c.model }

func loopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && addr.IsLoopback()
}
