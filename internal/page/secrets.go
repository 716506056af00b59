package page

import (
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"rote/internal/lazy"
	"rote/internal/vault"
)

const (
	masked = vault.Masked
	// A shorter password would be found in too much other text.
	minSecretChars = 4
	maxSecrets     = 200
)

var (
	credentialName = lazy.Regexp(`(?i)auth([^o]|$|oriz)|cookie|token|secret|passw|pwd|api[-_]?key|access[-_]?key|credential|session|signature|csrf|xsrf|jwt|^(key|sig|sid|otp|pass)$`)
	queryPair      = regexp.MustCompile(`([?&#;])([^=&#;?]+)=([^&#;]*)`)
	urlCredentials = regexp.MustCompile(`^(\w+://)[^/?#]*@`)
	urlHost        = regexp.MustCompile(`^\w+://[^/?#]*`)
	// asScriptsEscape makes of a query's escapes those of encodeURIComponent.
	asScriptsEscape = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
	jsonCredentials = lazy.Regexp(`"([^"\\]{1,60})"(\s*:\s*)"(?:[^"\\]|\\.)*"`)
)

// secrets remembers what has been typed into password fields, so that it can be kept out of what pages log and send.
// It masks the saved secrets along with those.
type secrets struct {
	vault atomic.Pointer[vault.Vault]
	// loan takes the place of the saved secrets in an isolated driver.
	loan *vault.Loan

	mu sync.Mutex
	// forms holds each password as it is, and as a URL and JSON would spell it.
	forms []string
	// distinct holds, as they stand in JSON, those that no page would hold by chance.
	distinct [][]byte
}

// saved is nil while no saved secret is known.
func (s *secrets) saved() *vault.Masker { return s.vault.Load().Masker() }

func (s *secrets) add(password string) {
	if len([]rune(password)) < minSecretChars {
		return
	}
	quoted, _ := json.Marshal(password)
	s.mu.Lock()
	defer s.mu.Unlock()
	if vault.IsDistinct(password) {
		// An outline is JSON inside JSON.
		for _, form := range []string{inJSON(inJSON(password)), inJSON(password)} {
			if !slices.ContainsFunc(s.distinct, func(known []byte) bool { return string(known) == form }) {
				s.distinct = append(s.distinct[max(0, len(s.distinct)-maxSecrets):], []byte(form))
			}
		}
	}
	escaped := url.QueryEscape(password)
	for _, form := range []string{password, escaped, strings.ReplaceAll(escaped, "+", "%20"), url.PathEscape(password), asScriptsEscape.Replace(escaped), string(quoted[1 : len(quoted)-1]), inJSON(password)} {
		if !slices.Contains(s.forms, form) {
			s.forms = append(s.forms[max(0, len(s.forms)-maxSecrets):], form)
		}
	}
}

func (s *secrets) hide(text string) string {
	text = s.saved().Mask(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	// A new password may begin with the old one.
	for _, form := range slices.SortedFunc(slices.Values(s.forms), func(a, b string) int { return len(b) - len(a) }) {
		text = strings.ReplaceAll(text, form, masked)
	}
	return text
}

// hideInQuery masks the passwords that a form has put into an address, and leaves the rest fit to be opened again.
func (s *secrets) hideInQuery(address string) string {
	// The host stays, since the address may become a macro's: it is no secret that an account's name is in it.
	host := urlHost.FindString(address)
	address = host + s.saved().Distinct().Mask(address[len(host):])
	return queryPair.ReplaceAllStringFunc(urlCredentials.ReplaceAllString(address, "$1"), func(pair string) string {
		name, value, _ := strings.Cut(pair, "=")
		plain, _ := url.QueryUnescape(value)
		s.mu.Lock()
		defer s.mu.Unlock()
		if slices.Contains(s.forms, plain) || s.saved().Mask(plain) != plain {
			return name + "=" + masked
		}
		return pair
	})
}

// hideURL also masks the parameters whose names say that they are credentials.
func (s *secrets) hideURL(address string) string {
	return queryPair.ReplaceAllStringFunc(s.hide(s.hideInQuery(address)), func(pair string) string {
		if name, _, _ := strings.Cut(pair, "="); credentialName().MatchString(name[1:]) {
			return name + "=" + masked
		}
		return pair
	})
}

// hideBody also masks the fields of JSON whose names say that they are credentials.
func (s *secrets) hideBody(body string) string {
	return jsonCredentials().ReplaceAllStringFunc(s.hide(body), func(field string) string {
		parts := jsonCredentials().FindStringSubmatch(field)
		if credentialName().MatchString(parts[1]) {
			return `"` + parts[1] + `"` + parts[2] + `"` + masked + `"`
		}
		return field
	})
}
