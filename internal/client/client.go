// Package client calls a team's server with an API key.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"

	"rote/internal/fault"
)

const (
	// Mark is a header of every answer of Rote's server, which tells it from whatever else an address may have.
	Mark = "Rote-Version"
	// maxAnswerBytes leaves room for the export of the largest project.
	maxAnswerBytes = 512 << 20
	// maxWait for an answer to begin is above the longest time that a server holds a poll.
	maxWait = 2 * time.Minute
)

// Client is safe for concurrent use, and connects only when a call needs it.
type Client struct {
	base, key string
	http      *http.Client
	// flaw, if it is set, is the error of every call.
	flaw error
}

// FromEnv gives the client that ROTE_SERVER and ROTE_API_KEY describe, or nil if neither is set.
func FromEnv() (*Client, error) {
	address := cmp.Or(os.Getenv("ROTE_SERVER"), os.Getenv("SMARTT_API_BASE_URL"))
	key := cmp.Or(os.Getenv("ROTE_API_KEY"), os.Getenv("SMARTT_MCP_API_KEY"))
	if address == "" && key == "" {
		return nil, nil
	}
	return New(address, key)
}

// New takes the server's address, also with the path of its MCP endpoint, as people copy it from a connector.
func New(serverURL, apiKey string) (*Client, error) {
	serverURL, apiKey = strings.TrimSpace(serverURL), strings.TrimSpace(apiKey)
	address, err := url.Parse(serverURL)
	switch {
	case serverURL == "":
		return nil, fault.New(fault.InvalidArgument, "ROTE_SERVER is not set; give it the address of your `rote serve`, such as https://rote.example.com")
	case err != nil || address.Host == "" || address.User != nil || address.Scheme != "http" && address.Scheme != "https":
		// It is not repeated, since it may be the key in the wrong variable.
		return nil, fault.New(fault.InvalidArgument, "ROTE_SERVER is no address such as https://rote.example.com")
	case apiKey == "":
		return nil, fault.New(fault.InvalidArgument, "ROTE_SERVER is set, and ROTE_API_KEY is not; make a key at %s://%s/settings/keys", address.Scheme, address.Host)
	case strings.ContainsFunc(apiKey, func(r rune) bool { return r <= ' ' || r > unicode.MaxASCII }):
		return nil, fault.New(fault.InvalidArgument, "ROTE_API_KEY holds a space or another character that no key has; copy it again")
	}
	path := strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(address.EscapedPath(), "/"), "/api/mcp/http"), "/mcp")
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.ResponseHeaderTimeout, transport.MaxIdleConnsPerHost = maxWait, 32
	return &Client{base: address.Scheme + "://" + address.Host + path, key: apiKey, http: &http.Client{
		Transport: transport,
		// The key goes to the address that was given, and to no other.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Failing gives a client whose every call fails with err.
func Failing(err error) *Client { return &Client{http: &http.Client{}, flaw: err} }

// Address is the server's.
func (c *Client) Address() string { return c.base }

// Close ends the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// ErrKeyRefused is in the error about a key that the server does not take.
var ErrKeyRefused error = fault.New(fault.Forbidden, "the server refused ROTE_API_KEY")

// IsUnreachable tells of an error after which the same call may succeed. The server may have carried it out.
func IsUnreachable(err error) bool { return fault.Is(err, fault.Disconnected) }

// Call posts args to a route of the server's API.
func Call[R any](ctx context.Context, c *Client, route string, args any) (result R, _ error) {
	body, err := json.Marshal(args)
	if err != nil {
		return result, err
	}
	err = c.send(ctx, http.MethodPost, route, bytes.NewReader(body), int64(len(body)), &result)
	return result, err
}

func (c *Client) send(ctx context.Context, method, route string, body io.Reader, size int64, result any) error {
	if c.flaw != nil {
		return c.flaw
	}
	if size == 0 {
		body = http.NoBody
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base+"/api/v1/"+route, body)
	if err != nil {
		return err
	}
	request.ContentLength = size
	request.Header.Set("Authorization", "Bearer "+c.key)
	response, err := c.http.Do(request)
	if err != nil {
		return c.unreachable(ctx, err)
	}
	defer response.Body.Close()
	if err := c.checkSender(response); err != nil {
		return err
	}
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err != nil {
		return c.unreachable(ctx, err)
	}
	var failure struct{ Error *fault.Error }
	if response.StatusCode != http.StatusOK {
		result = &failure
	}
	decoder := json.NewDecoder(bytes.NewReader(answer))
	// A number in a step keeps all its digits.
	decoder.UseNumber()
	switch err := decoder.Decode(result); {
	case failure.Error != nil:
		return failure.Error
	case err != nil || response.StatusCode != http.StatusOK:
		return fault.New(fault.Internal, "the server at %s, which is Rote %s, gave an answer to %s that this Rote cannot read (%s); use the same version on both sides", c.base, response.Header.Get(Mark), route, response.Status)
	}
	return nil
}

// checkSender tells a wrong address from a wrong key, and both from a proxy whose server is away.
func (c *Client) checkSender(response *http.Response) error {
	switch status, isRote := response.StatusCode, response.Header.Get(Mark) != ""; {
	case status == http.StatusBadGateway || status == http.StatusServiceUnavailable || status == http.StatusGatewayTimeout:
		return fault.New(fault.Disconnected, "the server at %s (ROTE_SERVER) is not available: %s", c.base, response.Status)
	case status == http.StatusRequestEntityTooLarge && !isRote:
		return fault.New(fault.LimitExceeded, "a proxy in front of %s refused the request as too large; raise its limit", c.base)
	case status >= 300 && status < 400:
		return fault.New(fault.InvalidArgument, "%s (ROTE_SERVER) redirects to %.200q; give the address of the server itself", c.base, response.Header.Get("Location"))
	case !isRote:
		return fault.New(fault.InvalidArgument, "what answers at %s is not a Rote server (%s); check the address in ROTE_SERVER", c.base, response.Status)
	case !strings.HasPrefix(response.Header.Get("Content-Type"), "application/json"):
		return fault.New(fault.InvalidArgument, "Rote %s has no such API at %s (%s); give ROTE_SERVER the server's address with no path, and use the same version on both sides", response.Header.Get(Mark), c.base, response.Status)
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w: the key is mistyped, revoked, or of another server than %s. Make a new one under Settings there", ErrKeyRefused, c.base)
	}
	return nil
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if wrapper, isWrapped := errors.AsType[*url.Error](err); isWrapped {
		err = wrapper.Err
	}
	if _, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err); isUntrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return fault.New(fault.InvalidArgument, "cannot connect safely to %s (ROTE_SERVER): %v", c.base, err)
	}
	return fault.New(fault.Disconnected, "cannot reach the server at %s: %v. Check the address in ROTE_SERVER, and that `rote serve` runs there", c.base, err)
}
