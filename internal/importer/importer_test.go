package importer

import (
	"testing"

	"golang.org/x/text/encoding/unicode"

	"rote/internal/convert"
)

// Windows PowerShell writes the output of rote export as UTF-16.
func TestAnExportIsKnownInAnyUnicode(t *testing.T) {
	for _, encoder := range []interface{ Bytes([]byte) ([]byte, error) }{
		unicode.UTF8.NewEncoder(), unicode.UTF8BOM.NewEncoder(), unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder(),
	} {
		tests, _ := encoder.Bytes([]byte(`{"format": "rote tests", "tests": [{"title": "Pay", "steps": []}]}`))
		if !IsCases("pay.json", tests) {
			t.Errorf("%q is not taken for tests", tests)
		}
		macros, _ := encoder.Bytes([]byte(`{"steps": [{"type": "call", "value": "Back"}], "callees": [{"name": "Back", "steps": [{"type": "back"}]}]}`))
		if result, err := Convert("go.json", macros, convert.Options{}); err != nil || len(result.Macros) != 2 {
			t.Errorf("%q gives %d macros (%v)", macros, len(result.Macros), err)
		}
	}
}
