package macro

import (
	"slices"

	"rote/internal/lazy"
)

var passwordWords = lazy.Regexp(`(?i)passw|passphrase|passcode|pwd|kennwort|contraseña|mot de passe|senha|wachtwoord|пароль|密码|パスワード|(^|[#="'])(pw|pass)($|["'\]])`)

// SoundsLikePassword reports whether a locator's value speaks of a password.
func SoundsLikePassword(text string) bool { return passwordWords().MatchString(text) }

// MayTypePassword reports whether the step types into what any of its locators calls a password field. It is for
// hiding the text, where a false alarm does less harm than a miss.
func (s Step) MayTypePassword() bool {
	return s.Type == Type && s.Target != nil && slices.ContainsFunc(s.Target.Locators, func(l Locator) bool { return SoundsLikePassword(l.Value) })
}
