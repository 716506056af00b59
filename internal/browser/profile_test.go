package browser

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"rote/internal/fault"
)

func TestCommandLine(t *testing.T) {
	args := commandLine(Options{Headless: true, Args: []string{"--disable-features=A,B", "--window-size=1,2", "--disable-features=C"}}, "my profile")
	features := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !strings.HasPrefix(arg, "--disable-features=") })
	if len(features) != 1 || !strings.HasSuffix(features[0], strings.Join(disabledFeatures, ",")+",A,B,C") {
		t.Errorf("the features are %q", features)
	}
	// Chrome heeds the last of two flags.
	if !slices.Contains(args, "--user-data-dir=my profile") || !slices.Contains(args, "--headless") || slices.Index(args, "--window-size=1,2") < slices.Index(args, "--window-size=1280,800") {
		t.Errorf("got %q", args)
	}
}

func TestAHeadlessWindowKeepsTheSizeThatWasAskedFor(t *testing.T) {
	for arg, want := range map[string]bool{"--lang=de": runtime.GOOS == "linux", "--window-size=1,2": false, "--screen-info={1x2}": false} {
		if args := commandLine(Options{Headless: true, Args: []string{arg}}, "profile"); slices.Contains(args, "--start-fullscreen") != want {
			t.Errorf("with %s: got %q", arg, args)
		}
	}
}

func mustTake(t *testing.T, options Options) *profile {
	t.Helper()
	p, err := takeProfile(options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func isThere(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestAProfileInUseGivesAThrowaway(t *testing.T) {
	options := Options{Home: t.TempDir()}
	first, second := mustTake(t, options), mustTake(t, options)
	if !first.kept || first.notice != "" || second.kept || second.notice == "" {
		t.Errorf("got %+v, then %+v", first, second)
	}
	preferences := filepath.Join(first.dir, "Default", "Preferences")
	if err := os.WriteFile(preferences, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	first.release()
	second.release()
	again := mustTake(t, options)
	defer again.release()
	if kept, _ := os.ReadFile(preferences); again.dir != first.dir || string(kept) != "{}" || isThere(second.dir) {
		t.Errorf("got %s with %s; the throwaway is there: %v", again.dir, kept, isThere(second.dir))
	}
}

func TestOnlyAbandonedThrowawaysAreSwept(t *testing.T) {
	options := Options{Home: t.TempDir(), Isolated: true}
	live, abandoned := mustTake(t, options), mustTake(t, options)
	defer live.release()
	_ = abandoned.lock.Unlock()
	if mustTake(t, options).release(); !isThere(live.dir) || isThere(abandoned.dir) {
		t.Errorf("the live one is there: %v; the abandoned one: %v", isThere(live.dir), isThere(abandoned.dir))
	}
}

func TestBadProfileNames(t *testing.T) {
	for _, name := range []string{"..", "a/b", `a\b`, throwawayPrefix + "a", "a\n", strings.Repeat("a", 65)} {
		if _, err := takeProfile(Options{Home: t.TempDir(), Profile: name}); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
