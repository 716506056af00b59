package jobs

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"strings"
	"unicode"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
)

// MaxNameChars bounds a macro's name.
const MaxNameChars = 200

// Saved is one version of a saved macro.
type Saved struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
	*macro.Macro
}

// Listed is a saved macro in a list.
type Listed struct {
	store.MacroInfo
	LastRunStatus store.RunStatus `json:"lastRunStatus,omitempty"`
}

func checkName(name string) error {
	switch {
	case name == "":
		return fault.New(fault.InvalidArgument, `a saved macro needs a "name"`)
	case len([]rune(name)) > MaxNameChars:
		return fault.New(fault.LimitExceeded, "the name is longer than the limit of %d characters", MaxNameChars)
	case strings.ContainsFunc(name, unicode.IsControl):
		return fault.New(fault.InvalidArgument, "the name must be one line of text")
	}
	return nil
}

// Create saves a validated macro as a new one.
func (s *Service) Create(ctx context.Context, m *macro.Macro) (store.MacroInfo, error) {
	if err := checkName(m.Name); err != nil {
		return store.MacroInfo{}, err
	}
	db, err := s.store(ctx)
	if err != nil {
		return store.MacroInfo{}, err
	}
	id, err := db.AddMacro(ctx, m)
	if err != nil {
		return store.MacroInfo{}, err
	}
	return s.Find(ctx, id)
}

// Revise saves what change makes of a macro as its next version. If another process saves one meanwhile, the
// change is made again, on that one.
func (s *Service) Revise(ctx context.Context, nameOrID string, change func(*macro.Macro) (*macro.Macro, error)) (store.MacroInfo, error) {
	for {
		old, err := s.Macro(ctx, nameOrID, 0)
		if err != nil {
			return store.MacroInfo{}, err
		}
		m, err := change(old.Macro)
		if err == nil {
			err = checkName(m.Name)
		}
		if err != nil {
			return store.MacroInfo{}, err
		}
		if saved, err := s.db.ReviseMacro(ctx, old.ID, old.Version, m); err != nil {
			return store.MacroInfo{}, err
		} else if saved {
			return s.Find(ctx, old.ID)
		}
	}
}

// Update replaces some fields of a macro. A field that is null is removed.
func (s *Service) Update(ctx context.Context, nameOrID string, fields map[string]json.RawMessage) (store.MacroInfo, error) {
	return s.Revise(ctx, nameOrID, func(old *macro.Macro) (*macro.Macro, error) {
		text, err := json.Marshal(old)
		if err != nil {
			return nil, err
		}
		var whole map[string]json.RawMessage
		if err := json.Unmarshal(text, &whole); err != nil {
			return nil, err
		}
		maps.Copy(whole, fields)
		return macro.FromFields(whole)
	})
}

// Delete removes a macro for good.
func (s *Service) Delete(ctx context.Context, nameOrID string) (store.MacroInfo, error) {
	info, err := s.Find(ctx, nameOrID)
	if err != nil {
		return info, err
	}
	if err = s.db.DeleteMacro(ctx, info.ID); err == nil {
		_ = os.RemoveAll(s.pictureDir(info.ID))
	}
	return info, err
}

// Find gives the macro with that id, or the only one with that name.
func (s *Service) Find(ctx context.Context, nameOrID string) (store.MacroInfo, error) {
	db, err := s.store(ctx)
	if err != nil {
		return store.MacroInfo{}, err
	}
	nameOrID = strings.TrimSpace(nameOrID)
	found, err := db.MacrosCalled(ctx, nameOrID)
	if err != nil {
		return store.MacroInfo{}, err
	}
	var names []string
	for _, info := range found {
		if info.ID == nameOrID || len(found) == 1 {
			return info, nil
		}
		names = append(names, info.ID)
	}
	if len(found) > 1 {
		return store.MacroInfo{}, fault.New(fault.Conflict, "%d macros are named %q; give the id of one: %s", len(found), nameOrID, strings.Join(names, ", "))
	}
	all, err := db.Macros(ctx)
	if err != nil {
		return store.MacroInfo{}, err
	}
	for _, info := range all {
		names = append(names, info.Name)
	}
	return store.MacroInfo{}, fault.New(fault.NotFound, "no saved macro has the name or id %.200q%s", nameOrID, macro.DidYouMean(nameOrID, names))
}

// Macro gives a version of a macro, or its latest for 0.
func (s *Service) Macro(ctx context.Context, nameOrID string, version int) (Saved, error) {
	info, err := s.Find(ctx, nameOrID)
	if err != nil {
		return Saved{}, err
	}
	if version == 0 {
		version = info.Version
	}
	m, err := s.db.MacroBody(ctx, info.ID, version)
	return Saved{info.ID, version, m}, err
}

// Macros lists the saved macros by name.
func (s *Service) Macros(ctx context.Context) ([]Listed, error) {
	db, err := s.store(ctx)
	if err != nil {
		return nil, err
	}
	infos, err := db.Macros(ctx)
	if err != nil {
		return nil, err
	}
	list := make([]Listed, len(infos))
	for i, info := range infos {
		list[i].MacroInfo = info
		if info.LastRunID != "" {
			last, err := s.record(ctx, info.LastRunID)
			if err != nil {
				return nil, err
			}
			list[i].LastRunStatus = last.Status
		}
	}
	return list, nil
}
