package e2e

import (
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"testing"

	"rote/internal/testsite"
)

func TestTheOfficialClientConnectsThroughOAuth(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var seen struct {
		Refusal     string
		Connections [2]struct {
			Consent, EndedAt                       string
			Response                               map[string]string
			Projects                               []string
			API                                    int
			AskedAtFirst, Rotated, AskedAfterReuse bool
		}
	}
	check(t, json.Unmarshal(runNode(t, "e2e/oauth.ts", append([]string{s.setupLink, browserPath(t)}, testsite.BrowserArgs...)...), &seen))
	if seen.Refusal != "The email or the password is wrong" {
		t.Errorf("a wrong password got %q", seen.Refusal)
	}
	for i, c := range seen.Connections {
		if !strings.Contains(c.Consent, "Agent <b>one</b> asks to use Rote as ada@example.com") || !strings.Contains(c.Consent, "on this computer, at 127.0.0.1:") ||
			!maps.Equal(c.Response, map[string]string{"iss": s.url, "state": "the state"}) || c.EndedAt != "/done" ||
			len(c.Projects) != i+1 || c.API != http.StatusUnauthorized || !c.AskedAtFirst || !c.Rotated || !c.AskedAfterReuse {
			t.Errorf("connection %d went %+v", i+1, c)
		}
	}
	if log := s.admin("audit", "--action", "project.create"); strings.Count(log, `OAuth client "Agent <b>one</b>"`) != 2 || strings.Count(log, "ada@example.com") != 2 {
		t.Errorf("the audit log has %s", log)
	}
}
