package store

import "time"

// Account is a user's.
type Account struct {
	ID           string    `json:"id"`
	Email        string    `json:"email"`
	IsAdmin      bool      `json:"isAdmin"`
	Disabled     bool      `json:"disabled"`
	CreatedAt    time.Time `json:"createdAt"`
	PasswordHash string    `json:"-"`
}

const selectUsers = `SELECT id, email, is_admin, disabled, created_at, password_hash FROM users `

func userFields(u *Account) []any {
	return []any{&u.ID, &u.Email, &u.IsAdmin, &u.Disabled, fromMillis{&u.CreatedAt}, &u.PasswordHash}
}

// User finds one by id.
func (t *Tx) User(id string) (Account, bool) {
	return first(t, userFields, selectUsers+`WHERE id = $1`, id)
}

// UserByEmail pays no regard to case.
func (t *Tx) UserByEmail(email string) (Account, bool) {
	return first(t, userFields, selectUsers+`WHERE email_key = $1`, Fold(email))
}

// Accounts lists all users by email.
func (t *Tx) Accounts() []Account { return all(t, userFields, selectUsers+`ORDER BY email_key`) }

// CountUsers counts all accounts, and the admins among them that are not disabled.
func (t *Tx) CountUsers() (users, admins int) {
	return scalar[int](t, `SELECT count(*) FROM users`), scalar[int](t, `SELECT count(*) FROM users WHERE is_admin AND NOT disabled`)
}

// SetUser adds or changes one. An email stays as it is.
func (t *Tx) SetUser(u Account) {
	t.exec(`INSERT INTO users (id, email, email_key, password_hash, is_admin, disabled, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)
		ON CONFLICT (id) DO UPDATE SET password_hash = excluded.password_hash, is_admin = excluded.is_admin, disabled = excluded.disabled`,
		u.ID, u.Email, Fold(u.Email), u.PasswordHash, u.IsAdmin, u.Disabled, u.CreatedAt.UnixMilli())
}

// APIKey is all that is known of a key.
type APIKey struct {
	ID     string `json:"id"`
	UserID string `json:"userId"`
	Email  string `json:"email"`
	Name   string `json:"name"`
	// Hint is the key's end, by which a person can tell it from others.
	Hint      string    `json:"hint"`
	CreatedAt time.Time `json:"createdAt"`
	UsedAt    time.Time `json:"usedAt,omitzero"`
}

const selectKeys = `SELECT k.id, user_id, email, name, hint, k.created_at, used_at FROM api_keys k JOIN users u ON u.id = user_id `

func keyFields(k *APIKey) []any {
	return []any{&k.ID, &k.UserID, &k.Email, &k.Name, &k.Hint, fromMillis{&k.CreatedAt}, fromMillis{&k.UsedAt}}
}

// APIKey finds one by id.
func (t *Tx) APIKey(id string) (APIKey, bool) {
	return first(t, keyFields, selectKeys+`WHERE k.id = $1`, id)
}

// APIKeyByHash finds the one that was presented.
func (t *Tx) APIKeyByHash(hash string) (APIKey, bool) {
	return first(t, keyFields, selectKeys+`WHERE hash = $1`, hash)
}

// APIKeys lists a user's or, with no id, everyone's.
func (t *Tx) APIKeys(userID string) []APIKey {
	q := new(query).add(selectKeys)
	if userID != "" {
		q.add(`WHERE user_id = ?`, userID)
	}
	q.add(`ORDER BY email_key, k.created_at, k.id`)
	return all(t, keyFields, q.text, q.args...)
}

// AddAPIKey keeps one that has not been used yet.
func (t *Tx) AddAPIKey(k APIKey, hash string) {
	t.exec(`INSERT INTO api_keys (id, hash, user_id, name, hint, created_at, used_at) VALUES ($1, $2, $3, $4, $5, $6, 0)`,
		k.ID, hash, k.UserID, k.Name, k.Hint, k.CreatedAt.UnixMilli())
}

// TouchAPIKey notes its last use.
func (t *Tx) TouchAPIKey(id string, at time.Time) {
	t.exec(`UPDATE api_keys SET used_at = $1 WHERE id = $2`, at.UnixMilli(), id)
}

// DeleteAPIKey revokes it.
func (t *Tx) DeleteAPIKey(id string) { t.exec(`DELETE FROM api_keys WHERE id = $1`, id) }

// Token is a credential that expires. One that may be used once is kept as Spent, so that a second use is known for one.
type Token struct {
	Hash, Kind      string
	UserID, GrantID string
	Spent           bool
	ExpiresAt       time.Time
}

// Token finds one that has not expired.
func (t *Tx) Token(kind, hash string, at time.Time) (Token, bool) {
	return first(t, func(k *Token) []any {
		return []any{&k.Hash, &k.Kind, &k.UserID, &k.GrantID, &k.Spent, fromMillis{&k.ExpiresAt}}
	}, `SELECT hash, kind, user_id, grant_id, spent, expires_at FROM tokens WHERE hash = $1 AND kind = $2 AND expires_at > $3`, hash, kind, at.UnixMilli())
}

// SetToken adds or changes one.
func (t *Tx) SetToken(k Token) {
	t.exec(`INSERT INTO tokens (hash, kind, user_id, grant_id, spent, expires_at) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (hash) DO UPDATE SET spent = excluded.spent, expires_at = excluded.expires_at`,
		k.Hash, k.Kind, k.UserID, k.GrantID, k.Spent, k.ExpiresAt.UnixMilli())
}

// DeleteToken ends one.
func (t *Tx) DeleteToken(hash string) { t.exec(`DELETE FROM tokens WHERE hash = $1`, hash) }

// SignOutEverywhere ends all that a user's password has led to. API keys stay.
func (t *Tx) SignOutEverywhere(userID string) {
	t.exec(`DELETE FROM tokens WHERE user_id = $1`, userID)
	t.exec(`DELETE FROM oauth_grants WHERE user_id = $1`, userID)
}

// Tally is what a rate limit has counted in a window that ends at ExpiresAt.
type Tally struct {
	Hits      int
	ExpiresAt time.Time
}

// Tally gives the zero Tally when no window is open.
func (t *Tx) Tally(name string, at time.Time) Tally {
	tally, _ := first(t, func(c *Tally) []any { return []any{&c.Hits, fromMillis{&c.ExpiresAt}} },
		`SELECT hits, expires_at FROM tallies WHERE name = $1 AND expires_at > $2`, name, at.UnixMilli())
	return tally
}

// SetTally adds or changes one.
func (t *Tx) SetTally(name string, c Tally) {
	t.exec(`INSERT INTO tallies (name, hits, expires_at) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET hits = excluded.hits, expires_at = excluded.expires_at`, name, c.Hits, c.ExpiresAt.UnixMilli())
}

// ForgetExpired deletes the tokens, tallies, grants and clients whose time is over.
func (t *Tx) ForgetExpired(at time.Time) {
	for _, table := range []string{"tokens", "tallies", "oauth_grants", "oauth_clients"} {
		t.exec(`DELETE FROM `+table+` WHERE expires_at <= $1`, at.UnixMilli())
	}
}
