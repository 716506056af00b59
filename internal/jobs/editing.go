package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
)

// This file edits a macro for a person, who looks at one version for minutes while runs and agents save others.

// Stale refuses an edit of a version that is no longer the latest.
type Stale struct{ Edited, Latest int }

func (s *Stale) Error() string {
	return fmt.Sprintf("the macro was saved as version %d while you were editing version %d, so nothing was saved", s.Latest, s.Edited)
}

func (s *Stale) Unwrap() error { return fault.New(fault.Conflict, "the version is not the latest") }

// Versions lists a macro's versions, newest first.
func (s *Service) Versions(ctx context.Context, macroID string, skip, limit int) ([]store.MacroVersion, error) {
	db, err := s.store(ctx)
	if err != nil {
		return nil, err
	}
	return db.MacroVersions(ctx, macroID, skip, limit)
}

// Shown is Macro for a screen. A saved secret that stands in the macro as plain text is masked.
func (s *Service) Shown(ctx context.Context, nameOrID string, version int) (Saved, error) {
	saved, err := s.Macro(ctx, nameOrID, version)
	masker := s.Masker()
	if err != nil || masker == nil {
		return saved, err
	}
	shown := &macro.Macro{}
	text, err := rewriteTexts(saved.Macro, masker.Mask)
	if err == nil {
		err = decodeJSON(text, shown)
	}
	saved.Macro = shown
	return saved, err
}

// Edit replaces some fields of a version, as Update does, and saves that as the next one. A text that Shown has masked
// and the edit has left alone keeps its secret. An edit that the latest version holds already saves nothing.
func (s *Service) Edit(ctx context.Context, macroID string, version int, fields map[string]json.RawMessage) (store.MacroInfo, error) {
	base, err := s.Macro(ctx, macroID, version)
	if err != nil {
		return store.MacroInfo{}, err
	}
	edited, err := s.Edited(base, fields)
	if err != nil {
		return store.MacroInfo{}, err
	}
	return s.supersede(ctx, base.ID, version, edited)
}

// Edited gives what Edit would save, or says what is wrong with it.
func (s *Service) Edited(base Saved, fields map[string]json.RawMessage) (*macro.Macro, error) {
	masker, plain := s.Masker(), map[string][]string{}
	text, err := rewriteTexts(base.Macro, func(text string) string {
		if masked := masker.Mask(text); masked != text && !slices.Contains(plain[masked], text) {
			plain[masked] = append(plain[masked], text)
		}
		return text
	})
	var whole map[string]json.RawMessage
	if err == nil {
		err = json.Unmarshal(text, &whole)
	}
	if err != nil {
		return nil, err
	}
	maps.Copy(whole, fields)
	for name := range fields {
		if len(plain) == 0 || !json.Valid(whole[name]) {
			continue
		}
		var doubt error
		whole[name], err = rewriteTexts(whole[name], func(text string) string {
			if len(plain[text]) > 1 {
				doubt = fault.New(fault.InvalidArgument, "%.60q stands for more than one saved secret; write {{secret.NAME}} in its place", text)
			}
			return append(plain[text], text)[0]
		})
		if err = errors.Join(err, doubt); err != nil {
			return nil, err
		}
	}
	m, err := macro.FromFields(whole)
	if err != nil {
		failure := fault.From(err)
		return nil, fault.New(failure.Code, "%s", masker.Mask(failure.Message))
	}
	return m, checkName(m.Name)
}

// Restored gives an earlier version with the latest one's name, by which others call it, and its triggers, so that none
// comes back to life unseen.
func Restored(earlier, latest *macro.Macro) *macro.Macro {
	m := *earlier
	m.Name, m.Triggers = latest.Name, latest.Triggers
	return &m
}

// Restore saves that as the next version, unless latest is no longer the latest.
func (s *Service) Restore(ctx context.Context, macroID string, version, latest int) (store.MacroInfo, error) {
	old, err := s.Macro(ctx, macroID, version)
	if err != nil {
		return store.MacroInfo{}, err
	}
	now, err := s.Macro(ctx, macroID, latest)
	if err != nil {
		return store.MacroInfo{}, err
	}
	return s.supersede(ctx, old.ID, latest, Restored(old.Macro, now.Macro))
}

func (s *Service) supersede(ctx context.Context, macroID string, version int, m *macro.Macro) (store.MacroInfo, error) {
	latest, err := s.Macro(ctx, macroID, 0)
	switch {
	case err != nil:
		return store.MacroInfo{}, err
	case digest(latest.Macro) == digest(m):
		return s.Find(ctx, macroID)
	case latest.Version != version:
		return store.MacroInfo{}, &Stale{version, latest.Version}
	case m.Name != latest.Name:
		if err := s.CheckNewName(ctx, m.Name); err != nil {
			return store.MacroInfo{}, err
		}
	}
	if saved, err := s.db.ReviseMacro(ctx, macroID, version, m); err != nil {
		return store.MacroInfo{}, err
	} else if !saved {
		return s.supersede(ctx, macroID, version, m)
	}
	return s.Find(ctx, macroID)
}

// Callers names the other macros that call one.
func (s *Service) Callers(ctx context.Context, m Saved) (names []string, err error) {
	infos, err := s.db.Macros(ctx)
	for at := 0; at < len(infos) && err == nil; at++ {
		var other *macro.Macro
		if other, err = s.db.MacroBody(ctx, infos[at].ID, infos[at].Version); err == nil && infos[at].ID != m.ID &&
			slices.ContainsFunc(slices.Concat(other.Steps, other.Confirm, other.SignIn), func(step macro.Step) bool {
				return step.Type == macro.Call && slices.Contains([]string{m.Name, m.ID}, strings.TrimSpace(step.Value))
			}) {
			names = append(names, s.Masker().Mask(other.Name))
		}
	}
	return names, err
}

func decodeJSON(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// rewriteTexts gives a value's JSON with each text changed, but for keys and the words of the step language.
func rewriteTexts(value any, change func(string) string) ([]byte, error) {
	var tree any
	text, err := json.Marshal(value)
	if err == nil {
		err = decodeJSON(text, &tree)
	}
	if err != nil {
		return nil, err
	}
	var rewrite func(node any) any
	rewrite = func(node any) any {
		switch node := node.(type) {
		case string:
			return change(node)
		case []any:
			for i, item := range node {
				node[i] = rewrite(item)
			}
		case map[string]any:
			for key, item := range node {
				if key != "type" && key != "kind" {
					node[key] = rewrite(item)
				}
			}
		}
		return node
	}
	return json.Marshal(rewrite(tree))
}
