package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"rote/internal/fault"
)

const (
	// The cost of a new hash. Each stored one names its own.
	hashKiB, hashPasses, hashLanes = 19 << 10, 2, 1
	saltBytes, hashBytes           = 16, 32
	costFormat                     = "m=%d,t=%d,p=%d"

	// hashesAtOnce bounds the memory and the cores that a flood of sign-ins can take.
	hashesAtOnce = 4
	hashQueue    = 20 * time.Second
)

// turnToHash waits for one of the places. Its function gives the place back.
func (s *Service) turnToHash(ctx context.Context) (func(), error) {
	select {
	case s.hashing <- struct{}{}:
		return func() { <-s.hashing }, nil
	case <-time.After(hashQueue):
		return nil, Throttled{time.Minute, "people are signing in at once"}
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// newPassword checks a password that is to be set, and gives its hash in the PHC string format.
func (s *Service) newPassword(ctx context.Context, password string) (string, error) {
	switch length := utf8.RuneCountInString(password); {
	case length < MinPassword:
		return "", invalid("the password must have at least %d characters", MinPassword)
	case length > MaxPassword:
		return "", fault.New(fault.LimitExceeded, "the password may have at most %d characters", MaxPassword)
	case !utf8.ValidString(password) || strings.ContainsAny(password, "\r\n\x00"):
		return "", invalid("the password must be one line of UTF-8 text, or no browser could send it")
	}
	leave, err := s.turnToHash(ctx)
	if err != nil {
		return "", err
	}
	defer leave()
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt)
	return fmt.Sprintf("$argon2id$v=%d$"+costFormat+"$%s$%s", argon2.Version, hashKiB, hashPasses, hashLanes,
		base64.RawStdEncoding.EncodeToString(salt), stretch(password, salt, hashKiB, hashPasses, hashLanes)), nil
}

// stretch normalizes first, since keyboards differ in how they encode an accent.
func stretch(password string, salt []byte, kib, passes uint32, lanes uint8) string {
	return base64.RawStdEncoding.EncodeToString(argon2.IDKey([]byte(norm.NFKC.String(password)), salt, passes, kib, lanes, hashBytes))
}

// matches does the same work with no stored hash, so that the time of a refusal does not tell whether there is an account.
func matches(password, stored string) bool {
	var kib, passes uint32
	var lanes uint8
	if parts := strings.Split(stored, "$"); len(parts) == 6 {
		_, costErr := fmt.Sscanf(parts[3], costFormat, &kib, &passes, &lanes)
		if salt, err := base64.RawStdEncoding.DecodeString(parts[4]); err == nil && costErr == nil && passes > 0 && lanes > 0 {
			return subtle.ConstantTimeCompare([]byte(stretch(password, salt, kib, passes, lanes)), []byte(parts[5])) == 1
		}
	}
	stretch(password, make([]byte, saltBytes), hashKiB, hashPasses, hashLanes)
	return false
}

// guess is one try of a password, and what it counts against if it is wrong.
type guess struct {
	user  User
	rates []rate
}

// tryPassword calls judge in a transaction with whether the password is the user's. A wrong one is counted before the
// next hash begins in its place, so tries made side by side pass a limit by fewer than hashesAtOnce on each server.
func tryPassword[T any](ctx context.Context, s *Service, password string, prepare func(txn) guess, judge func(txn, guess, bool) (T, error)) (none T, _ error) {
	admit := func(t txn) (guess, error) {
		g := prepare(t)
		return g, t.allow("wrong passwords", g.rates...)
	}
	// Whoever is over a limit takes no place in the queue.
	if _, err := read(ctx, s, admit); err != nil {
		return none, err
	}
	leave, err := s.turnToHash(ctx)
	if err != nil {
		return none, err
	}
	defer leave()
	g, err := read(ctx, s, admit)
	if err != nil {
		return none, err
	}
	isRight := utf8.RuneCountInString(password) <= MaxPassword && matches(password, g.user.PasswordHash)
	// Hanging up does not take a wrong guess back.
	return write(context.WithoutCancel(ctx), s, func(t txn) (T, error) {
		latest, _ := t.User(g.user.ID)
		if isRight = isRight && latest.PasswordHash == g.user.PasswordHash && !latest.Disabled; isRight {
			t.forgive(g.rates[0])
		} else {
			t.count(g.rates...)
		}
		g.user = latest
		return judge(t, g, isRight)
	})
}
