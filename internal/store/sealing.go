package store

import "context"

// SealingKeyTable holds what only the servers' own key opens, so a backup carries its content by other means.
const SealingKeyTable = "sealing_key"

const selectSealingKey = `SELECT wrapped FROM sealing_key`

// SealingKey gives the encrypted key that the database's servers share, or "" before the first has started.
func (s *Store) SealingKey(ctx context.Context) (wrapped string, _ error) {
	err := s.Read(ctx, func(t *Tx) error {
		wrapped = scalar[string](t, selectSealingKey)
		return nil
	})
	return wrapped, err
}

// OfferSealingKey keeps a key unless there is one, and gives the one that is kept.
func (t *Tx) OfferSealingKey(wrapped string) string {
	t.exec(`INSERT INTO sealing_key (id, wrapped) VALUES (1, $1) ON CONFLICT DO NOTHING`, wrapped)
	return scalar[string](t, selectSealingKey)
}
