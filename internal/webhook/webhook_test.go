package webhook

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func TestTheOutcomeSaysHowFarARequestCame(t *testing.T) {
	answer := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
	}
	for name, c := range map[string]struct {
		start   func(*httptest.Server)
		handler http.HandlerFunc
		want    Outcome
		fails   bool
	}{
		"taken":                    {(*httptest.Server).Start, answer(http.StatusNoContent), Answered, false},
		"refused":                  {(*httptest.Server).Start, answer(http.StatusBadRequest), Answered, true},
		"cut off":                  {(*httptest.Server).Start, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, Unanswered, true},
		"an untrusted certificate": {(*httptest.Server).StartTLS, answer(http.StatusOK), NotSent, true},
	} {
		server := httptest.NewUnstartedServer(c.handler)
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		c.start(server)
		outcome, err := Post(t.Context(), server.URL, 1, time.Minute, func(string) error { return nil })
		if server.Close(); outcome != c.want || (err != nil) != c.fails {
			t.Errorf("%s: the outcome is %d (%v), want %d", name, outcome, err, c.want)
		}
	}
}
