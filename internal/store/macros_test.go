package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"rote/internal/fault"
	"rote/internal/macro"
)

func TestEveryVersionIsKept(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		ctx := t.Context()
		s := open()
		id := add(t, s, noting("First name", "one"))
		if saved, err := s.ReviseMacro(ctx, id, 1, noting("Second name", "two")); !saved || err != nil {
			t.Fatal(saved, err)
		}
		if saved, err := s.ReviseMacro(ctx, id, 1, noting("Stale", "three")); saved || err != nil {
			t.Errorf("a change to version 1 was saved over version 2: %v, %v", saved, err)
		}
		check(t, s.Close())

		s = open()
		for version, want := range map[int]string{1: "one", 2: "two"} {
			if m, err := s.MacroBody(ctx, id, version); err != nil || m.Steps[0].Value != want {
				t.Errorf("version %d is %+v (%v), want %q", version, m, err, want)
			}
		}
		if _, err := s.MacroBody(ctx, id, 3); !fault.Is(err, fault.NotFound) {
			t.Errorf("version 3 gives %v", err)
		}
		for name, want := range map[string]int{id: 1, "Second name": 1, "First name": 0, "%": 0} {
			if found, err := s.MacrosCalled(ctx, name); err != nil || len(found) != want || (want == 1 && found[0].Version != 2) {
				t.Errorf("%q finds %+v (%v)", name, found, err)
			}
		}
	})
}

func TestOneOfSeveralRivalRevisionsIsSaved(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		id := add(t, open(), noting("Shared", ""))
		var winners atomic.Int32
		var all sync.WaitGroup
		for i := range 6 {
			s := open()
			all.Go(func() {
				saved, err := s.ReviseMacro(t.Context(), id, 1, noting("Shared", fmt.Sprint(i)))
				if err != nil {
					t.Error(err)
				}
				if saved {
					winners.Add(1)
				}
			})
		}
		all.Wait()
		if winners.Load() != 1 {
			t.Errorf("%d revisions were saved as version 2", winners.Load())
		}
	})
}

func TestALongNumberKeepsItsDigits(t *testing.T) {
	onBoth(t, func(t *testing.T, open func() *Store) {
		s, m := open(), noting("Account", "")
		m.Vars = macro.Vars{"account": json.Number("12345678901234567891")}
		back, err := s.MacroBody(t.Context(), add(t, s, m), 1)
		check(t, err)
		if got := macro.Text(back.Vars["account"]); got != "12345678901234567891" {
			t.Errorf("got %s", got)
		}
	})
}

func TestADeletedMacroLeavesItsRunsAndNoneOfItsText(t *testing.T) {
	ctx, home := t.Context(), t.TempDir()
	s := openIn(t, home)
	id := add(t, s, noting("Gone", "a private note"))
	check(t, s.AddRun(ctx, Run{ID: "run_1", MacroID: id, MacroName: "Gone"}))
	check(t, s.DeleteMacro(ctx, id))
	if _, err := s.MacroBody(ctx, id, 1); !fault.Is(err, fault.NotFound) {
		t.Errorf("its body gives %v", err)
	}
	if run, err := s.Run(ctx, "run_1"); err != nil || run.MacroName != "Gone" {
		t.Errorf("its run is %+v (%v)", run, err)
	}
	check(t, s.Close())
	content, err := os.ReadFile(filepath.Join(home, FileName))
	check(t, err)
	if bytes.Contains(content, []byte("a private note")) {
		t.Error("its text is still in the file")
	}
}
