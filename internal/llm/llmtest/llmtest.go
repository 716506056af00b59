// Package llmtest is a chat-completions endpoint on loopback. It holds requests to the rules of OpenAI's and
// OpenRouter's references, and answers in their shapes.
package llmtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The model and the key that the server knows.
const (
	Model = "test/model"
	Key   = "sk-or-v1-0123456789abcdef"
)

// Message is one turn of a chat.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Request is what the server received.
type Request struct {
	Model       string    `json:"model"`
	Messages    []Message `json:"messages"`
	Temperature *float64  `json:"temperature"`
	MaxTokens   *int      `json:"max_tokens"`
	Body        string    `json:"-"`
}

// Text is all that the model would read.
func (r Request) Text() string {
	var text strings.Builder
	for _, message := range r.Messages {
		text.WriteString(message.Content + "\n")
	}
	return text.String()
}

// Reply is what the server sends. A Status of 0 is 200.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Say is a finished answer.
func Say(text string) Reply {
	quoted, _ := json.Marshal(text)
	return Reply{Body: fmt.Sprintf(`{"id":"gen-1","object":"chat.completion","created":1,"model":%q,"choices":[{"index":0,`+
		`"finish_reason":"stop","message":{"role":"assistant","content":%s,"refusal":null}}]}`, Model, quoted)}
}

// Fail is an error in OpenRouter's shape.
func Fail(status int, message string) Reply {
	quoted, _ := json.Marshal(message)
	return Reply{Status: status, Body: fmt.Sprintf(`{"error":{"code":%d,"message":%s}}`, status, quoted)}
}

// Pick answers a request of Choose with the first candidate that contains text, or with none.
func Pick(r Request, text string) Reply {
	if found := regexp.MustCompile(`(?m)^(\d+)\. .*` + regexp.QuoteMeta(text)).FindStringSubmatch(r.Text()); found != nil {
		return Say(found[1] + "\nIt has the same purpose.")
	}
	return Say("none\nNo candidate has that purpose.")
}

// Server is a running endpoint.
type Server struct {
	// URL is the base URL, as ROTE_MODEL_URL takes it.
	URL string

	mu       sync.Mutex
	received []Request
}

// Start serves until the test ends. A request that breaks the API's rules fails the test; a wrong key or model
// only gets the API's error.
func Start(t testing.TB, answer func(Request) Reply) *Server {
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got, err := read(r)
		s.mu.Lock()
		s.received = append(s.received, got)
		s.mu.Unlock()
		var reply Reply
		switch {
		case err != nil:
			t.Errorf("the model's endpoint got a bad request: %v", err)
			reply = Fail(http.StatusBadRequest, err.Error())
		case r.Header.Get("Authorization") != "Bearer "+Key:
			reply = Fail(http.StatusUnauthorized, "Incorrect API key provided: "+r.Header.Get("Authorization"))
		case got.Model != Model:
			reply = Fail(http.StatusBadRequest, got.Model+" is not a valid model ID")
		default:
			reply = answer(got)
		}
		w.Header().Set("Content-Type", "application/json")
		maps.Copy(w.Header(), reply.Header)
		w.WriteHeader(max(reply.Status, http.StatusOK))
		_, _ = io.WriteString(w, reply.Body)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/api/v1"
	return s
}

// Env is what a process needs in its environment to use this server.
func (s *Server) Env() []string {
	return []string{"ROTE_MODEL=" + Model, "ROTE_MODEL_URL=" + s.URL, "ROTE_MODEL_KEY=" + Key}
}

// Received lists the requests so far.
func (s *Server) Received() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.received)
}

func read(r *http.Request) (Request, error) {
	body, err := io.ReadAll(r.Body)
	got := Request{Body: string(body)}
	if err != nil {
		return got, err
	}
	if kind := r.Header.Get("Content-Type"); r.Method != http.MethodPost || r.URL.Path != "/api/v1/chat/completions" || kind != "application/json" {
		return got, fmt.Errorf("%s %s of type %q", r.Method, r.URL.Path, kind)
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&got); err != nil {
		return got, err
	}
	badMessage := func(m Message) bool {
		return m.Content == "" || !slices.Contains([]string{"system", "developer", "user", "assistant"}, m.Role)
	}
	if got.Model == "" || len(got.Messages) == 0 || slices.ContainsFunc(got.Messages, badMessage) ||
		got.Temperature != nil && (*got.Temperature < 0 || *got.Temperature > 2) || got.MaxTokens != nil && *got.MaxTokens < 1 {
		return got, fmt.Errorf("a field is missing or out of range in %s", body)
	}
	return got, nil
}
