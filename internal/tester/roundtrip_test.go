package tester

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"rote/internal/macro"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// paths lists all below a folder, but for the base.
func paths(t rapid.TB, dir string) (all []string) {
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if !strings.HasPrefix(path, ".") {
			all = append(all, path)
		}
		return err
	}))
	return all
}

func tree(t rapid.TB, dir string) (all string) {
	for _, path := range paths(t, dir) {
		content, _ := os.ReadFile(filepath.Join(dir, path))
		all += fmt.Sprintf("-- %s --\n%s", path, content)
	}
	return all
}

var awkwardNames = []string{
	"Pay", "pay", "PAY!", "pay-2", "CON", "nul.txt", "com1", "..", ".git", "_folder.json", "pay.json", "a:b", `a\b`, "a?b", "trailing.", "-rf", "caf\u00e9", "cafe\u0301",
	"Straße", "STRASSE", "ı", "I", "支払い", "🙂", "🙃", "\u202egnp", `"<&>"`, strings.Repeat("é", 150), strings.Repeat("é", 151),
}

func drawProject(t *rapid.T) workspace.Bundle {
	name, text := rapid.SampledFrom(awkwardNames), rapid.StringOfN(rapid.RuneFrom([]rune("ab \n\r\t\"\\,[]:<&é\u2028🙂")), 0, 12, -1)
	commands := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) macro.Step {
		target := &macro.Target{Locators: []macro.Locator{{Kind: macro.ByLabel, Value: "x" + text.Draw(t, "label")}}, Nth: rapid.Ptr(rapid.IntRange(0, 2), true).Draw(t, "nth")}
		return rapid.SampledFrom([]macro.Step{
			{Type: macro.Type, Target: target, Value: text.Draw(t, "value"), Options: macro.Options{Clear: new(false)}},
			{Type: macro.Click, Target: target, Label: "x" + text.Draw(t, "caption"), Options: macro.Options{TimeoutMs: 5}},
			{Type: macro.Call, Value: "Shared", Options: macro.Options{Vars: macro.Vars{"n": json.Number("12345678901234567890.10"), "list": []any{[]any{}, map[string]any{}}}}},
		}).Draw(t, "command")
	}), 0, 3)
	b := workspace.Bundle{
		Actions: []suite.Action{{Name: "Shared", Commands: []macro.Step{{Type: macro.Reload}}}, {Name: name.Draw(t, "action"), SavesLogin: true, Commands: append(commands.Draw(t, "commands"), macro.Step{Type: macro.Reload})}},
		Environments: []suite.Environment{{
			Name: name.Draw(t, "environment"), BaseURL: "http://127.0.0.1:1/shop", Origins: []string{"http://localhost:1"},
			Variables: []suite.Variable{{Key: "plain", Value: text.Draw(t, "value")}, {Key: "hidden", Secret: true}},
		}},
		Folders: rapid.SliceOfN(rapid.SliceOfN(name, 1, 3), 0, 6).Draw(t, "folders"),
	}
	attached := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"Shared", b.Actions[1].Name}), 0, 2, rapid.ID)
	for range rapid.IntRange(1, 12).Draw(t, "tests") {
		test := workspace.BundledTest{Folder: rapid.SampledFrom(append([][]string{nil}, b.Folders...)).Draw(t, "folder"), Preconditions: attached.Draw(t, "before"), Cleanups: attached.Draw(t, "after")}
		test.Test = suite.Test{
			Title: rapid.OneOf(name, rapid.Just("../../up")).Draw(t, "title"), Description: text.Draw(t, "description"),
			Tags: rapid.SliceOfN(rapid.SampledFrom([]string{"smoke", "Slow", "é"}), 0, 2).Draw(t, "tags"), Priority: rapid.SampledFrom([]string{"", "high"}).Draw(t, "priority"),
		}
		for range rapid.IntRange(1, 3).Draw(t, "steps") {
			test.Steps = append(test.Steps, suite.Step{Action: "x" + text.Draw(t, "action"), Expected: text.Draw(t, "expected"), Commands: commands.Draw(t, "commands")})
		}
		b.Tests = append(b.Tests, test)
	}
	return b
}

// meaning is all of a project but its ids, and the order that they decide.
func meaning(t rapid.TB, b workspace.Bundle) string {
	parts := []any{b.Project, b.Folders}
	for _, test := range b.Tests {
		test.ID = ""
		parts = append(parts, test)
	}
	for _, action := range b.Actions {
		action.ID = ""
		parts = append(parts, action)
	}
	for _, environment := range b.Environments {
		environment.ID = ""
		parts = append(parts, environment)
	}
	var lines []string
	for _, part := range parts {
		lines = append(lines, string(must(json.Marshal(part))(t)))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

var unfitForWindows = regexp.MustCompile(`(?i)[<>:"\\|?*\x00-\x1f]|[. ]$|^(con|nul|com1)(\.|$)`)

func TestAProjectRoundTrips(t *testing.T) {
	first, second := newHome(t), newHome(t)
	projects := rapid.Custom(drawProject)
	for seed := range 8 {
		bundle, ctx := projects.Example(seed), t.Context()
		request := Transfer{Dir: t.TempDir(), Project: fmt.Sprint("Seed ", seed)}
		export := func(h *home) string {
			found := must(h.Workspace.Resolve(ctx, h.Caller, workspace.ResolveArgs{Project: request.Project}))(t)
			return meaning(t, must(h.Workspace.Export(ctx, h.Caller, workspace.ProjectRef{ProjectID: found.ProjectID}))(t))
		}
		project := must(first.Workspace.CreateProject(ctx, first.Caller, workspace.CreateProjectArgs{Name: request.Project}))(t)
		must(first.Workspace.Import(ctx, first.Caller, workspace.ImportArgs{ProjectID: project.ID, Bundle: bundle}))(t)
		want := export(first)
		must(first.Pull(ctx, request))(t)
		files, seen := tree(t, request.Dir), map[string]bool{}
		for _, path := range paths(t, request.Dir) {
			key := strings.ToUpper(norm.NFD.String(path))
			if name := filepath.Base(path); seen[key] || unfitForWindows.MatchString(name) || len(name) > 80 {
				t.Fatalf("seed %d: %q is not a safe and unique path", seed, path)
			}
			seen[key] = true
		}
		equal(t, "a second pull", first.pull(request.Dir), "")
		equal(t, "the files after it", tree(t, request.Dir), files)

		// As git on Windows and Notepad would leave them.
		for _, path := range paths(t, request.Dir) {
			if content, err := os.ReadFile(filepath.Join(request.Dir, path)); err == nil {
				put(t, request.Dir, path, "\ufeff"+string(bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))))
			}
		}
		equal(t, "a push with no change", first.push(request.Dir), "")
		equal(t, request.Project+" after it", export(first), want)
		second.push(request.Dir)
		equal(t, request.Project+" in another home", export(second), want)
		request.Dir = t.TempDir()
		must(second.Pull(ctx, request))(t)
		equal(t, request.Project+" pulled from there", tree(t, request.Dir), files)
	}
}
