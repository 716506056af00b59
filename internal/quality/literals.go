package quality

import (
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
	"rote/internal/suite"
)

// This file holds the rules on what belongs in an environment or a reusable action, and not in a test.

var (
	notAPassword  = lazy.Regexp(`(?i)hint|search|reminder|question|(reset|forgot)\W*(passw\w*\W*)?e-?mail|passw\w*\W*(reset\W*)?e-?mail`)
	credentialKey = lazy.Regexp(`(?i)(passw(or)?d|passphrase|pwd|secret|api[-_]?key|(access|auth|api)[-_]?token)$|^(authorization|pass|pw)$`)
	credentialSet = lazy.Regexp(`(?:^|[?&{,\s])"?([\w-]+)"?\s*(?::\s*"((?:[^"\\]|\\.)+)"|=([^&#\s]+))`)
	urlPassword   = lazy.Regexp(`^\w+://[^/:@]*:([^/]+)@`)
	authScheme    = lazy.Regexp(`(?i)^(bearer|basic|token)\s+`)
	madeUpValue   = lazy.Regexp(`(?i)^(wrong|invalid|incorrect|nope)|^(bad|short|weak|expired)([-_ ]?(pass|pw|token|key)|$)|^not[-_ ](the|my|right)`)
	madeUpOnPlan  = lazy.Regexp(`(?i)\b(wrong|invalid|incorrect|bad|short|weak|mismatch\w*)\W+(\w+\W+)?(passw|token|key|credential)`)

	aboutLogin     = lazy.Regexp(`(?i)\b(log|sign)(s|ged|ging|ed|ing)?[ -]?(in|on|out|off|up)\b|passw|authenticat|credential|regist|locks? ?out`)
	newPassword    = lazy.Regexp(`(?i)\b(new|confirm|repeat|again|choose|current|old)`)
	otherThanLogin = lazy.Regexp(`(?i)sign\W?up|regist|create|save|change|update|reset|delete|\badd\b|invite`)

	urlOrigin = lazy.Regexp(`(?i)^\s*https?://[^/?#]+`)
	stageHost = lazy.Regexp(`(?i)(^|[.-])(localhost|local|internal|staging|stage|stg|dev|test|qa|uat|preview|preprod)\d*([.-]|$)`)
)

func typesPassword(step macro.Step) bool {
	if step.Type != macro.Type || step.Target == nil {
		return false
	}
	return slices.ContainsFunc(step.Target.Locators, func(l macro.Locator) bool {
		// In a longer selector, the rest is about the form.
		own := l.Value
		if parts := strings.Fields(quotedText().ReplaceAllStringFunc(own, withoutSpaces)); l.Kind == macro.ByCSS && len(parts) > 0 {
			own = parts[len(parts)-1]
		}
		return macro.SoundsLikePassword(own) && !notAPassword().MatchString(own)
	})
}

func withoutSpaces(text string) string { return strings.ReplaceAll(text, " ", "") }

// credentialsOf lists the templates of a command that stand for a password or a key.
func credentialsOf(step macro.Step) (found []string) {
	var walk func(key string, value any)
	walk = func(key string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				walk(name, value[name])
			}
		case []any:
			for _, item := range value {
				walk(key, item)
			}
		case nil, bool:
		default:
			if credentialKey().MatchString(key) {
				found = append(found, authScheme().ReplaceAllString(macro.Text(value), ""))
			}
		}
	}
	scan := func(text string) {
		for _, match := range credentialSet().FindAllStringSubmatch(text, -1) {
			walk(match[1], match[2]+match[3])
		}
	}
	switch step.Type {
	case macro.Type:
		if typesPassword(step) {
			return []string{step.Value}
		}
	case macro.SetVar:
		walk(step.Stores(), step.Value)
	case macro.Call:
		walk("", map[string]any(step.Options.Vars))
	case macro.Navigate, macro.Request:
		if match := urlPassword().FindStringSubmatch(step.Value); match != nil {
			found = append(found, match[1])
		}
		scan(step.Value)
		for _, name := range slices.Sorted(maps.Keys(step.Options.Headers)) {
			walk(name, step.Options.Headers[name])
		}
		text, _ := step.Options.Body.(string)
		scan(text)
		walk("", step.Options.Body)
	}
	return found
}

// isMadeUp reports whether a password is meant to be refused.
func (r *review) isMadeUp(c command, password string) bool {
	return madeUpValue().MatchString(password) || madeUpOnPlan().MatchString(r.sentences(c))
}

func (r *review) checkPasswords() {
	isOwn := r.overrides()
	var exposed []command
	var plain []string
	for _, c := range r.all {
		isExposed := false
		for _, template := range credentialsOf(c.Step) {
			if text, isLiteral := macro.Literal(template); isLiteral && strings.TrimSpace(text) != "" {
				r.passwords = append(r.passwords, strings.ToLower(strings.TrimSpace(text)))
				isExposed = isExposed || !r.isMadeUp(c, text)
			} else if names := macro.Names(template); len(names) == 1 && !isOwn(c, names[0]) && !slices.Contains(plain, names[0]) && r.isPlain(names[0]) && !r.isMadeUp(c, names[0]) {
				plain, exposed = append(plain, names[0]), append(exposed, c)
			}
		}
		if isExposed {
			r.report(literalPassword, c.at, "Save it with set_variable and secret: true, and write {{key}} in its place. Earlier versions keep it, so change it too.",
				"The command spells out a credential, which anyone who can read the test can use.")
		}
	}
	for i, c := range exposed {
		r.report(plainPassword, c.at, "Set it again with set_variable and secret: true.",
			"The variable %s is used as a credential, but is not secret, so it is not masked and is pulled into files.", r.quote(plain[i]))
	}
}

// isPlain reports whether some environment has the variable, and not as a secret.
func (r *review) isPlain(name string) bool {
	return slices.ContainsFunc(r.Environments, func(e suite.Environment) bool {
		return slices.ContainsFunc(e.Variables, func(v suite.Variable) bool { return v.Key == name && !v.Secret })
	})
}

// hostOf gives the host and port of an address that spells them out, and otherwise "".
func hostOf(address string) string {
	parsed, err := url.Parse(strings.TrimSpace(urlOrigin().FindString(address)))
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(parsed.Host), ":443"), ":80")
}

func (r *review) checkURLs() {
	hasOpened := false
	for _, c := range r.all {
		address := c.Value
		if a, isAssertion := assertionOf(c.Step); isAssertion && a.Kind == macro.AssertURLContains {
			address = a.Arg
		} else if c.Type != macro.Navigate && c.Type != macro.Request && c.Type != macro.Mock {
			continue
		}
		host, isFirst := hostOf(address), c.Type == macro.Navigate && !hasOpened
		if hasOpened = hasOpened || c.Type == macro.Navigate; host == "" {
			continue
		}
		name := (&url.URL{Host: host}).Hostname()
		base := slices.IndexFunc(r.Environments, func(e suite.Environment) bool { return hostOf(e.BaseURL) == host })
		isListed := slices.ContainsFunc(r.Environments, func(e suite.Environment) bool {
			return slices.ContainsFunc(e.Origins, func(origin string) bool { return hostOf(origin) == host })
		})
		switch {
		case base >= 0:
			r.report(literalURL, c.at, `Write only the path, such as "/leads": it resolves against the baseUrl of each environment.`,
				"The command spells out the address of the environment %s, so it goes there from any other too.", r.quote(r.Environments[base].Name))
		case c.Type != macro.Mock && (isFirst || isListed || stageHost().MatchString(name) || net.ParseIP(name) != nil):
			r.report(literalURL, c.at, `Make that the environment's baseUrl and write only the path or, for a second site, begin the URL with a variable, as in "{{adminUrl}}/users".`,
				"The command spells out the host %s, so it goes there in every environment.", r.quote(host))
		}
	}
}

func (r *review) checkLogin() {
	commands := r.inSteps()
	isPassword := func(c command) bool { return typesPassword(c.Step) }
	at := slices.IndexFunc(commands, isPassword)
	if at < 0 {
		return
	}
	entry, rest := commands[at], commands[at+1:]
	if !entry.Options.PressEnter {
		submit := slices.IndexFunc(rest, func(c command) bool { return c.Type == macro.Click || c.Type == macro.Keypress })
		// A form with two passwords sets one.
		if submit < 0 || slices.ContainsFunc(rest[:submit], isPassword) {
			return
		}
		if words := strings.Join(wordsOf(rest[submit].Target), " "); otherThanLogin().MatchString(words) {
			return
		}
		rest = rest[submit+1:]
	}
	// A test of the login itself may go on to sign out, or to reload.
	further := len(slices.DeleteFunc(slices.Clone(rest), func(c command) bool { return !drives(c.Step) }))
	isSubject := aboutLogin().MatchString(r.Case.Title) && further <= 2
	if isSubject || r.isMadeUp(entry, entry.Value) || newPassword().MatchString(strings.Join(wordsOf(entry.Target), " ")) {
		return
	}
	r.report(inlineLogin, entry.at, "Move the login's commands into a reusable action with create_action, and attach that as a precondition.",
		"The test writes out a login, which has to be changed in every such test when the login page is.")
}
