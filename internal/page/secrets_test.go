package page

import (
	"fmt"
	"testing"
)

func TestSecretsAreHidden(t *testing.T) {
	var s secrets
	s.add(`p@ss "word`)
	s.add("abc")
	for _, c := range []struct {
		hide       func(string) string
		text, want string
	}{
		{s.hide, `p@ss "word, p%40ss+%22word, p%40ss%20%22word, p@ss \"word, abc`, "***, ***, ***, ***, abc"},
		{s.hideInQuery, "https://u:p@a.example/?x=p%40ss+%22word&token=1", "https://a.example/?x=***&token=1"},
		{s.hideURL, "https://a.example/?author=ada&api_key=1#access_token=2", "https://a.example/?author=ada&api_key=***#access_token=***"},
		{s.hideBody, `{"name": "ada", "sessionId": "a\"b"}`, `{"name": "ada", "sessionId": "***"}`},
	} {
		if got := c.hide(c.text); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestSecretsAreBounded(t *testing.T) {
	var s secrets
	for i := range 3 * maxSecrets {
		s.add(fmt.Sprintf("secret%04d", i))
	}
	if latest := fmt.Sprintf("secret%04d", 3*maxSecrets-1); len(s.forms) > 2*maxSecrets || s.hide(latest) != masked {
		t.Errorf("%d forms are kept, and the latest shows as %s", len(s.forms), s.hide(latest))
	}
}
