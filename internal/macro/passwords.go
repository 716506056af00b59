package macro

import (
	"slices"

	"rote/internal/lazy"
)

var passwordWords = lazy.Regexp(`(?i)passw|passphrase|passcode|pwd|kennwort|contraseña|mot de passe|senha|wachtwoord|пароль|密码|パスワード|(^|[#="'])(pw|pass)($|["'\]])`)

// SoundsLikePassword reports whether a locator's value speaks of a password.
func SoundsLikePassword(text string) bool { return passwordWords().MatchString(text) }

// MayTypePassword reports whether the step types into a target of which any part speaks of a password. It is for
// hiding the text, where a false alarm does less harm than a miss.
func (s Step) MayTypePassword() bool {
	return s.Type == Type && slices.ContainsFunc(s.Target.templates(), SoundsLikePassword)
}
