package jobs

import (
	"context"
	"encoding/json"

	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/store"
)

// KeepPortraits gives a macro that was taught or recorded its fingerprints, so that even its first run tells a decoy.
// portraits has an entry for each step: the page as it was when the step's element was used, or nothing. values are
// the texts of the example that are data, besides those that the steps type.
func (s *Service) KeepPortraits(ctx context.Context, macroID string, portraits, values []string) error {
	saved, err := s.Macro(ctx, macroID, 0)
	if err != nil {
		return err
	}
	var prints []store.Fingerprint
	m := saved.Macro
	values = append(values, player.TypedBy(m, macro.Scope{Vars: m.Vars})...)
	for index, portrait := range portraits[:min(len(portraits), len(m.Steps))] {
		portrait = string(s.driver.SecretMasker().MaskJSON([]byte(portrait)))
		if fingerprint := player.FirstPrint(m.Steps[index], portrait, values); fingerprint != nil {
			text, _ := json.Marshal(fingerprint)
			prints = append(prints, store.Fingerprint{Owner: macroID, StepKey: stepKey(m, index), Print: text})
		}
	}
	return s.db.SetFingerprints(ctx, prints)
}
