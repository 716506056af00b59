package vault

import (
	"errors"
	"strings"
	"time"

	"github.com/pquerna/otp"
	"github.com/pquerna/otp/totp"

	"rote/internal/fault"
)

const (
	// codeMargin is the least time that a code must have left, to be typed and sent before it runs out.
	codeMargin = 3 * time.Second
	// minSeedChars is 80 bits, the shortest seed that sites hand out. It keeps most passwords from passing for one.
	minSeedChars = 16
)

// generator makes the codes of one seed.
type generator struct {
	seed string
	totp.ValidateOpts
}

var seedSpacing = strings.NewReplacer(" ", "", "-", "", "=", "")

// parseSeed reads a seed as sites show it, or the address in their QR code. Its errors hold no part of either.
func parseSeed(value string) (generator, error) {
	g := generator{strings.TrimSpace(value), totp.ValidateOpts{Period: 30, Digits: otp.DigitsSix}}
	if strings.HasPrefix(strings.ToLower(g.seed), "otpauth:") {
		key, err := otp.NewKeyFromURL(g.seed)
		switch {
		case err != nil || !strings.EqualFold(key.Type(), "totp"):
			return g, errors.New("its address does not begin with otpauth://totp/")
		case key.Period() < 1 || key.Period() > 3600 || key.Digits() < 4 || key.Digits() > 9:
			return g, errors.New("its period must be from 1 to 3600 seconds, and its digits from 4 to 9")
		}
		g = generator{key.Secret(), totp.ValidateOpts{Period: uint(key.Period()), Digits: key.Digits(), Algorithm: key.Algorithm(), Encoder: key.Encoder()}}
	}
	g.seed = seedSpacing.Replace(g.seed)
	if _, err := totp.GenerateCodeCustom(g.seed, time.Time{}, g.ValidateOpts); err != nil || len(g.seed) < minSeedChars {
		return g, errors.New("a seed has at least 16 letters and digits from 2 to 7")
	}
	return g, nil
}

func (s Secret) generator() (generator, error) {
	g, err := parseSeed(s.value)
	if err != nil {
		return g, fault.New(fault.InvalidArgument, "the secret %s gives no one-time codes: %v. Save the key that the site shows beside its QR code, or the otpauth:// address in that code", s.Name, err)
	}
	return g, nil
}

// CodeDelay gives how long to wait for a code that will last: 0, unless the present one is about to run out.
// It is an error for a secret that is no seed.
func (s Secret) CodeDelay(now time.Time) (time.Duration, error) {
	g, err := s.generator()
	if err != nil {
		return 0, err
	}
	period := time.Duration(g.Period) * time.Second
	if left := period - time.Duration(now.UnixNano())%period; left < min(codeMargin, period/2) {
		return left, nil
	}
	return 0, nil
}

// Code gives a secret's one-time code, if a document of that origin may have it. The masker then knows the code too.
func (v *Vault) Code(s Secret, pageOrigin string, now time.Time) (string, error) {
	if _, err := s.For(pageOrigin); err != nil {
		return "", err
	}
	g, err := s.generator()
	if err != nil {
		return "", err
	}
	code, err := totp.GenerateCodeCustom(g.seed, now, g.ValidateOpts)
	v.known.mu.Lock()
	defer v.known.mu.Unlock()
	v.known.add(time.Now().Add(codeLifetime), code)
	return code, err
}
