package vault

import (
	"maps"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

// Loan holds the secret variables of a test's environment, in memory. It never reads a home's saved secrets.
type Loan struct {
	// Vault is there for its masker and its one-time codes.
	*Vault
	// Gate, if it is set, is asked before each secret is given, and may refuse.
	Gate    func() error
	secrets map[string]Secret
}

// Lend makes a Loan of values, by name, that pages of those origins may be given.
func Lend(values map[string]string, origins []string) *Loan {
	l := &Loan{Vault: &Vault{}, secrets: map[string]Secret{}}
	var masked []string
	for name, value := range values {
		l.secrets[name] = Secret{Info{Name: name, Origins: origins}, value}
		masked = append(masked, value)
		if g, err := parseSeed(value); err == nil {
			masked = append(masked, g.seed)
		}
	}
	l.known.add(time.Time{}, masked...)
	return l
}

// Get gives a secret.
func (l *Loan) Get(name string) (Secret, error) {
	secret, has := l.secrets[name]
	if !has {
		return secret, fault.New(fault.NotFound, "the environment has no secret variable %.80q%s; a test does not read the secrets that are saved for macros",
			name, macro.DidYouMean(name, slices.Sorted(maps.Keys(l.secrets))))
	}
	if l.Gate != nil {
		if err := l.Gate(); err != nil {
			return Secret{}, err
		}
	}
	return secret, nil
}

// Withheld is the refusal of For, as it reads for a secret of a Loan.
func (s Secret) Withheld(origin string) error {
	if origin == "null" {
		origin = "a page with no origin"
	}
	return fault.New(fault.Forbidden, "the secret variable %s is only for %s, so it was not given to %s. If that site is the right one, add it to the environment's origins",
		s.Name, strings.Join(s.Origins, ", "), origin)
}
