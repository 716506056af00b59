package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"rote/internal/fault"
)

const (
	maxReply = 1 << 20
	// maxTokens is far above a line because it also pays for a reasoning model's thoughts.
	maxTokens = 4096
	// maxPause is the longest Retry-After that is waited out.
	maxPause = 10 * time.Second
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type request struct {
	Model       string    `json:"model"`
	Messages    []message `json:"messages"`
	Temperature *float64  `json:"temperature,omitempty"`
	MaxTokens   int       `json:"max_tokens,omitempty"`
}

type reply struct {
	status int
	header http.Header

	Error   *problem `json:"error"`
	Choices []struct {
		FinishReason string   `json:"finish_reason"`
		Error        *problem `json:"error"`
		Message      struct {
			Content content `json:"content"`
			Refusal string  `json:"refusal"`
		} `json:"message"`
	} `json:"choices"`
}

// problem is an endpoint's error. Its code is an HTTP status at OpenRouter and a word at OpenAI, and some local
// servers send a bare string for the whole.
type problem struct {
	Code    any    `json:"code"`
	Message string `json:"message"`
}

func (p *problem) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &p.Message)
	}
	type plain problem
	return json.Unmarshal(data, (*plain)(p))
}

// content is a string, null, or a list of parts of which only the text counts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return err
}

// chat gives the model's whole answer, which is not empty.
func (c *Client) chat(ctx context.Context, rules, task string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	bare, paused := c.bare.Load(), false
	for {
		body := request{c.model, []message{{"system", rules}, {"user", task}}, new(0.0), maxTokens}
		if bare {
			body = request{Model: c.model, Messages: []message{{"user", rules + "\n\n" + task}}}
		}
		got, err := c.post(ctx, body)
		if err != nil {
			return "", err
		}
		switch got.status {
		case http.StatusOK:
			c.bare.Store(bare)
			return c.answer(got)
		case http.StatusBadRequest, http.StatusUnprocessableEntity:
			// Some models refuse temperature, max_tokens or a system message, each in words of its own.
			if !bare {
				bare = true
				continue
			}
		case http.StatusTooManyRequests, http.StatusServiceUnavailable:
			seconds, err := strconv.ParseUint(got.header.Get("Retry-After"), 10, 16)
			if pause := time.Duration(seconds) * time.Second; err == nil && pause <= maxPause && !paused {
				paused = true
				select {
				case <-time.After(pause):
					continue
				case <-ctx.Done():
				}
			}
		}
		return "", c.refused(got)
	}
}

func (c *Client) post(ctx context.Context, body request) (*reply, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(data))
	if err != nil {
		return nil, c.unreached(ctx, err)
	}
	req.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		req.Header.Set("Authorization", "Bearer "+c.key)
	}
	res, err := c.http.Do(req)
	if err != nil {
		return nil, c.unreached(ctx, err)
	}
	defer res.Body.Close()
	if data, err = io.ReadAll(io.LimitReader(res.Body, maxReply+1)); err != nil {
		return nil, c.unreached(ctx, err)
	}
	if len(data) > maxReply {
		return nil, fault.New(fault.LimitExceeded, "%s answered with more than %d MiB. Check ROTE_MODEL_URL", c.endpoint.Host, maxReply>>20)
	}
	got := &reply{status: res.StatusCode, header: res.Header}
	if json.Unmarshal(data, got) != nil {
		got.Choices = nil // half a reply is none, but its status still tells something
	}
	if len(got.Choices) > 0 {
		got.Error = cmp.Or(got.Error, got.Choices[0].Error)
	}
	// OpenRouter sends its status before the model has run, so a later failure comes with 200.
	if got.status == http.StatusOK && got.Error != nil {
		got.status = http.StatusBadGateway
		if code, ok := got.Error.Code.(float64); ok && code >= 400 && code < 600 {
			got.status = int(code)
		}
	}
	return got, nil
}

func (c *Client) answer(got *reply) (string, error) {
	if len(got.Choices) == 0 {
		return "", fault.New(fault.InvalidArgument, "what %s answered is not a chat completion. Check ROTE_MODEL_URL, which usually ends in /v1", c.endpoint.Host)
	}
	choice := got.Choices[0]
	text := string(choice.Message.Content)
	// Local servers leave a reasoning model's thoughts in front of its answer, at times without the opening tag.
	if _, after, closed := strings.Cut(text, "</think>"); closed {
		text = after
	}
	text = strings.TrimSpace(text)
	switch {
	case choice.Message.Refusal != "" || choice.FinishReason == "content_filter":
		return "", fault.New(fault.Forbidden, "the model %s declined to answer: %s. Reword the question, or set another ROTE_MODEL", c.model, c.quote(cmp.Or(choice.Message.Refusal, "content filter")))
	case choice.FinishReason == "length" || strings.HasPrefix(text, "<think>"):
		return "", fault.New(fault.LimitExceeded, "the model %s ran out of tokens before it finished its answer. Set a ROTE_MODEL that reasons less", c.model)
	case choice.FinishReason == "error" || text == "":
		return "", fault.New(fault.Disconnected, "the model %s gave no answer. Try again, or set another ROTE_MODEL", c.model)
	}
	return text, nil
}

func (c *Client) refused(got *reply) error {
	said := cmp.Or(got.Error, &problem{})
	code, advice := fault.InvalidArgument, "Check ROTE_MODEL and ROTE_MODEL_URL"
	switch status := got.status; {
	case status >= 300 && status < 400:
		advice = "Rote follows no redirect, so that the key goes nowhere else. Set ROTE_MODEL_URL to the final address"
	case status == http.StatusUnauthorized:
		// Its words are left out, because OpenAI repeats parts of a wrong key in them.
		return fault.New(fault.Forbidden, "%s did not accept the key (401). Check ROTE_MODEL_KEY", c.endpoint.Host)
	case status == http.StatusPaymentRequired || said.Code == "insufficient_quota":
		code, advice = fault.LimitExceeded, "The account or the key is out of credit. Add some"
	case status == http.StatusForbidden:
		code, advice = fault.Forbidden, "The key may not use this model, or moderation flagged the text"
	case status == http.StatusTooManyRequests:
		code, advice = fault.LimitExceeded, "The rate limit was reached. Wait, or run fewer rows at once"
	case status == http.StatusRequestTimeout || status == http.StatusGatewayTimeout:
		code, advice = fault.Timeout, "Try again, or set a faster ROTE_MODEL"
	case status >= 500:
		code, advice = fault.Disconnected, "Try again, or set another ROTE_MODEL"
	}
	return fault.New(code, "%s answered %d for the model %s: %s. %s", c.endpoint.Host, got.status, c.model, c.quote(cmp.Or(said.Message, http.StatusText(got.status))), advice)
}

func (c *Client) unreached(ctx context.Context, err error) error {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return fault.From(ctx.Err())
	case ctx.Err() != nil:
		return fault.New(fault.Timeout, "the model %s at %s did not answer in time. Try again, or set a faster ROTE_MODEL", c.model, c.endpoint.Host)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // without the URL, whose query may hold a key
	}
	return fault.New(fault.Disconnected, "could not reach the model at %s: %s. Check ROTE_MODEL_URL and the network", c.endpoint.Host, c.quote(err.Error()))
}

// quote makes an endpoint's words fit for an error: short, on one line, and without the key.
func (c *Client) quote(text string) string {
	return strconv.Quote(clip(c.line(text), 300))
}

func (c *Client) line(text string) string {
	if c.key != "" {
		text = strings.ReplaceAll(text, c.key, "[key]")
	}
	return strings.Join(strings.Fields(text), " ")
}
