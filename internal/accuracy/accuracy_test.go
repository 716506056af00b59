package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func startMeter(t *testing.T) *meter {
	t.Helper()
	m, err := newMeter(t.Context(), filepath.Join("..", ".."), time.Millisecond)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.close)
	return m
}

func TestEachRuleAgreesWithChrome(t *testing.T) {
	found, err := startMeter(t).measureFolder(t.Context(), "testdata")
	if err != nil {
		t.Fatal(err)
	}
	if len(found.pairs) < 200 {
		t.Errorf("only %d elements were compared", len(found.pairs))
	}
	for _, p := range found.pairs {
		if !p.agrees() {
			t.Error(p)
		}
	}
}

func TestFolderWithoutPagesIsRefused(t *testing.T) {
	m, folder := startMeter(t), t.TempDir()
	if _, err := m.measureFolder(t.Context(), folder); err == nil {
		t.Error("an empty folder was measured")
	}
	if _, err := m.measureFolder(t.Context(), filepath.Join(folder, "missing")); !os.IsNotExist(err) {
		t.Errorf("a missing folder gave %v", err)
	}
}

func TestControlsCountFromBothSides(t *testing.T) {
	var tree []axNode
	readings := map[nodeID]reading{}
	add := func(role, name string, ignored bool, read *reading) {
		node := axNode{Ignored: ignored, BackendDOMNodeID: nodeID(len(tree) + 1)}
		node.Role.Value, node.Name.Value = role, name
		tree = append(tree, node)
		if read != nil {
			readings[node.BackendDOMNodeID] = *read
		}
	}
	add("button", " Save \n all", false, &reading{Tag: "button", Role: "button", Name: "Save all", Control: true})
	add("button", "Save all", false, &reading{Tag: "button", Role: "button", Name: "Save all", Control: true})
	add("button", "Save all", false, &reading{Tag: "button", Role: "button", Name: "save all", Control: true})
	add("DisclosureTriangle", "More", false, &reading{Tag: "summary", Role: "button", Name: "More", Control: true})
	add("link", "Only for Chrome", false, &reading{Tag: "a", Role: "generic"})
	add("generic", "", false, &reading{Tag: "div", Role: "textbox", Control: true})
	add("paragraph", "", false, &reading{Tag: "p", Role: "generic"})
	add("none", "", true, &reading{Tag: "button", Role: "button", Name: "Hidden", Control: true})
	add("spinbutton", "Month", false, nil)

	found := compare("page.html", tree, readings)
	found.title = "folder"
	var out strings.Builder
	if err := report(&out, []result{found}); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	want := []string{"total", "1", "3/6", "50.00%", "1/4", "25.00%", "1"}
	if got := strings.Fields(lines[len(lines)-1]); !slices.Equal(got, want) {
		t.Errorf("the total is %q, want %q", got, want)
	}
	if got := strings.Count(out.String(), "page.html"); got != 3 {
		t.Errorf("%d disagreements were printed, want 3:\n%s", got, &out)
	}
}
