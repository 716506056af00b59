package jobs

import (
	"context"

	"rote/internal/store"
	"rote/internal/teach"
)

// Store opens the database if need be, for another service of this process to share. Close closes it.
func (s *Service) Store(ctx context.Context) (*store.Store, error) { return s.store(ctx) }

// Home is the folder of that database.
func (s *Service) Home() string { return s.home }

// Teach is SaveSteps for what is kept elsewhere than among the macros. The actions count as saved if keep succeeds.
func (s *Service) Teach(name string, from int, columns map[string]string, keep func(teach.Taught) error) error {
	return s.Journal.Save(from, func(actions []teach.Action) error {
		taught, err := teach.Compose(name, actions, columns)
		if err != nil {
			return err
		}
		return keep(taught)
	})
}
