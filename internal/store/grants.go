package store

import "time"

// OAuthClient is an application that has registered itself. Nothing vouches for its name.
type OAuthClient struct {
	ID, Name string
	// SecretHash is empty for a public client.
	SecretHash           string
	RedirectURIs         []string
	CreatedAt, ExpiresAt time.Time
}

// OAuthClient finds one that has not expired.
func (t *Tx) OAuthClient(id string, at time.Time) (OAuthClient, bool) {
	return first(t, func(c *OAuthClient) []any {
		return []any{&c.ID, &c.Name, &c.SecretHash, fromJSON{&c.RedirectURIs}, fromMillis{&c.CreatedAt}, fromMillis{&c.ExpiresAt}}
	}, `SELECT id, name, secret_hash, redirect_uris, created_at, expires_at FROM oauth_clients WHERE id = $1 AND expires_at > $2`, id, at.UnixMilli())
}

// AddOAuthClient keeps one that nobody has approved yet, and no more than keep others of that kind: the oldest go.
func (t *Tx) AddOAuthClient(c OAuthClient, address string, keep int) {
	t.exec(`DELETE FROM oauth_clients WHERE address <> '' AND created_at <=
		(SELECT created_at FROM oauth_clients WHERE address <> '' ORDER BY created_at DESC LIMIT 1 OFFSET $1)`, keep)
	t.exec(`INSERT INTO oauth_clients (id, name, secret_hash, redirect_uris, address, created_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		c.ID, c.Name, c.SecretHash, t.json(c.RedirectURIs), "from "+address, c.CreatedAt.UnixMilli(), c.ExpiresAt.UnixMilli())
}

// UnapprovedClients gives the times, from the earliest, at which an address has registered clients that nobody has approved.
func (t *Tx) UnapprovedClients(address string, since time.Time) []time.Time {
	return all(t, func(at *time.Time) []any { return []any{fromMillis{at}} },
		`SELECT created_at FROM oauth_clients WHERE address = $1 AND created_at > $2 ORDER BY created_at`, "from "+address, since.UnixMilli())
}

// KeepOAuthClient marks one as approved, and puts off its end.
func (t *Tx) KeepOAuthClient(id string, until time.Time) {
	t.exec(`UPDATE oauth_clients SET address = '', expires_at = $1 WHERE id = $2`, until.UnixMilli(), id)
}

// Grant is a user's approval of a client. Its code and its tokens end with it.
type Grant struct {
	ID          string    `json:"id"`
	UserID      string    `json:"userId"`
	ClientID    string    `json:"clientId"`
	ClientName  string    `json:"clientName"`
	Resource    string    `json:"resource"`
	RedirectURI string    `json:"redirectUri"`
	Challenge   string    `json:"-"`
	CreatedAt   time.Time `json:"createdAt"`
	// UsedAt is when the client last fetched tokens.
	UsedAt    time.Time `json:"usedAt,omitzero"`
	ExpiresAt time.Time `json:"expiresAt"`
}

const selectGrants = `SELECT g.id, user_id, client_id, name, resource, redirect_uri, challenge, g.created_at, used_at, g.expires_at
	FROM oauth_grants g JOIN oauth_clients c ON c.id = client_id `

func grantFields(g *Grant) []any {
	return []any{&g.ID, &g.UserID, &g.ClientID, &g.ClientName, &g.Resource, &g.RedirectURI, &g.Challenge,
		fromMillis{&g.CreatedAt}, fromMillis{&g.UsedAt}, fromMillis{&g.ExpiresAt}}
}

// Grant finds one by id.
func (t *Tx) Grant(id string) (Grant, bool) {
	return first(t, grantFields, selectGrants+`WHERE g.id = $1`, id)
}

// Grants lists those of a user that have not expired, from the newest.
func (t *Tx) Grants(userID string, at time.Time) []Grant {
	return all(t, grantFields, selectGrants+`WHERE user_id = $1 AND g.expires_at > $2 ORDER BY g.created_at DESC, g.id`, userID, at.UnixMilli())
}

// AddGrant keeps one that has not been used yet.
func (t *Tx) AddGrant(g Grant) {
	t.exec(`INSERT INTO oauth_grants (id, user_id, client_id, resource, redirect_uri, challenge, created_at, used_at, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, 0, $8)`, g.ID, g.UserID, g.ClientID, g.Resource, g.RedirectURI, g.Challenge, g.CreatedAt.UnixMilli(), g.ExpiresAt.UnixMilli())
}

// TouchGrant notes its last use, and puts off its end.
func (t *Tx) TouchGrant(id string, at, until time.Time) {
	t.exec(`UPDATE oauth_grants SET used_at = $1, expires_at = $2 WHERE id = $3`, at.UnixMilli(), until.UnixMilli(), id)
}

// DeleteGrant revokes it.
func (t *Tx) DeleteGrant(id string) {
	t.exec(`DELETE FROM tokens WHERE grant_id = $1`, id)
	t.exec(`DELETE FROM oauth_grants WHERE id = $1`, id)
}
