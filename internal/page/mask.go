package page

import (
	"encoding/json"
	"errors"
	"reflect"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/vault"
)

// Saved secrets are masked twice. resultOf masks the distinct ones in every answer of a page, before anything can cut or
// reword them. What then leaves for a caller, a record or a model passes through this file, which masks the rest too.

// Mask hides the saved secrets, and the passwords that were typed.
func (p *Page) Mask(text string) string { return p.driver.secrets.hide(text) }

// MaskSecrets hides only the saved secrets. It suits Rote's own messages, which a typed "password" would garble.
func (p *Page) MaskSecrets(text string) string { return p.driver.secrets.saved().Mask(text) }

// MaskValue hides the saved secrets at any depth of a variable's value, and reports whether there was one.
func (p *Page) MaskValue(value any) (any, bool) {
	masker := p.driver.secrets.saved()
	if masker == nil {
		return value, false
	}
	safe := maskValue(masker, value)
	return safe, !reflect.DeepEqual(safe, value)
}

func maskValue(masker *vault.Masker, value any) any {
	switch value := value.(type) {
	case string:
		return masker.Mask(value)
	case json.Number:
		// A script may have made a number of a PIN.
		if masker.Mask(string(value)) == masked {
			return masked
		}
	case []any:
		safe := make([]any, len(value))
		for i, item := range value {
			safe[i] = maskValue(masker, item)
		}
		return safe
	case map[string]any:
		safe := make(map[string]any, len(value))
		for name, item := range value {
			safe[masker.Mask(name)] = maskValue(masker, item)
		}
		return safe
	case macro.Vars:
		// These names are the macro's, and not the page's.
		safe := make(macro.Vars, len(value))
		for name, item := range value {
			safe[name] = maskValue(masker, item)
		}
		return safe
	}
	return value
}

// MaskError hides the saved secrets in an error, which stays what it is to errors.Is and errors.As.
func (p *Page) MaskError(err error) error {
	masker := p.driver.secrets.saved()
	if err == nil || masker == nil {
		return err
	}
	safe := maskedError{error: err, message: masker.Mask(err.Error())}
	if typed, ok := errors.AsType[*fault.Error](err); ok {
		safe.typed = new(*typed)
		safe.typed.Message, safe.typed.Target, safe.typed.Candidates = safe.message, masker.Mask(typed.Target), masker.MaskJSON(typed.Candidates)
	}
	return safe
}

type maskedError struct {
	error
	message string
	typed   *fault.Error
}

func (e maskedError) Error() string { return e.message }

// Unwrap puts the masked copy first, where errors.As finds it.
func (e maskedError) Unwrap() []error {
	if e.typed == nil {
		return []error{e.error}
	}
	return []error{e.typed, e.error}
}

// SecretMasker masks the secrets that are saved now, also in a process that has run nothing.
func (d *Driver) SecretMasker() *vault.Masker {
	d.Vault()
	return d.secrets.saved()
}
