package convert

import (
	"slices"
	"strings"
	"testing"
)

// BenchmarkHardFiles times files near the limit of size that are made to be slow.
func BenchmarkHardFiles(b *testing.B) {
	many := func(format Format, c [3]string) []byte {
		count := min(9000, (MaxBytes/2)/(len(c[1])+len(c[2])))
		return fileOf(format, append([][3]string{{"store", "a", "x"}}, slices.Repeat([][3]string{c}, count)...)...)
	}
	for name, content := range map[string][]byte{
		"deep":      []byte(`{"tests": ` + strings.Repeat("[", MaxBytes-20)),
		"plain":     many(Side, [3]string{"type", "id=a", strings.Repeat("a", 2000)}),
		"unclosed":  many(Side, [3]string{"runScript", strings.Repeat("${", 100_000)}),
		"slashes":   many(Side, [3]string{"runScript", strings.Repeat("=/[", 80_000)}),
		"words":     many(Side, [3]string{"runScript", strings.Repeat("a ", 120_000)}),
		"variables": many(Side, [3]string{"click", "xpath=/" + strings.Repeat("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa${x}", 100)}),
		"keys":      many(Side, [3]string{"sendKeys", "id=a", strings.Repeat("${KEY_", 100_000)}),
		"links":     many(UIVision, [3]string{"click", "link=" + strings.Repeat("a${x}*", 18)}),
		"jumps":     many(UIVision, [3]string{"gotoIf", "true", "nowhere"}),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = Import("file", content, Options{})
			}
		})
	}
}
