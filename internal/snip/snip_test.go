package snip

import "testing"

func TestToCountsCharacters(t *testing.T) {
	for text, want := range map[string]string{"": "", "ąčę": "ąčę", "ąčęė": "ąčę…", "東京𠮷田": "東京𠮷…"} {
		if got := To(text, 3); got != want {
			t.Errorf("To(%q, 3) = %q, want %q", text, got, want)
		}
	}
}

func TestLineHoldsNoControlCharacter(t *testing.T) {
	if got, want := Line("a\nb\x1b\u009bcd", 6), "a b  c…"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
