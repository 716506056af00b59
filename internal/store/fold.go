package store

import (
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold gives the same text for texts that differ only in case, in white space or in how accents are encoded. The
// databases themselves disagree on case beyond ASCII.
func Fold(text string) string {
	folded := cases.Fold().String(norm.NFD.String(text))
	// The Turkish İ folds to an i with a second dot.
	return strings.Join(strings.Fields(norm.NFC.String(strings.ReplaceAll(folded, "i\u0307", "i"))), " ")
}
