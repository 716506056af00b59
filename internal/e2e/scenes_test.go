package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"rote/internal/browser"
	"rote/internal/fault"
	"rote/internal/gen/bundle"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/store"
	"rote/internal/testsite"
)

// scenePage and scene mirror ts/scenes/scene.ts.
type scenePage struct {
	HTML    string
	Headers map[string]string
}

type scene struct {
	scenePage
	Name              string
	Pages             map[string]scenePage
	Files             map[string]string
	Vars, Rows, Steps json.RawMessage
	Questions         []struct {
		player.Answer
		Code fault.Code
		Says string
	}
	Received []string
	Status   player.RowStatus
	Stored   map[string]any
	Error    *struct {
		Code fault.Code
		Says string
	}
	Warnings []string
	Saved    map[string]string
}

// attachedThemes are those in which the way to the browser matters. An attached browser shares its code with a
// launched one, and its flags with the extension's, and those two play all the scenes.
var attachedThemes = []string{"dialogs", "files", "navigation"}

// beyondExtension is the scene that docs/extension.md names as a limit: an extension cannot hold a new tab back until
// the debugger is attached, and Chrome tells of no dialog that was open before.
const beyondExtension = "an alert in a popup, which holds its opener too"

// TestScenes plays the scenes in each kind of browser.
func TestScenes(t *testing.T) {
	t.Parallel()
	themes := loadScenes(t).Themes
	for kind, options := range map[string]func(*testing.T) browser.Options{
		"launched":  func(*testing.T) browser.Options { return browser.Options{} },
		"attached":  func(t *testing.T) browser.Options { return browser.Options{CDP: ownBrowser(t, "about:blank")} },
		"extension": func(t *testing.T) browser.Options { return browser.Options{Extension: pairedChrome(t).link()} },
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			e := newEngine(t, options(t))
			for _, theme := range slices.Sorted(maps.Keys(themes)) {
				// Assertions ask the runtime, as the scenes of reading do.
				if (kind == "attached" && !slices.Contains(attachedThemes, theme)) || (kind == "extension" && theme == "asserting") {
					continue
				}
				for index, raw := range themes[theme] {
					name := convert[scene](t, raw).Name
					if kind == "extension" && name == beyondExtension {
						continue
					}
					t.Run(theme+"/"+name, func(t *testing.T) {
						site := testsite.New(t)
						s := convert[scene](t, json.RawMessage(strings.ReplaceAll(site.Fill(string(raw)), "%FILES%", filepath.ToSlash(e.files))))
						s.serve(t, site, fmt.Sprintf(`data-theme="%s" data-index="%d"`, theme, index))
						s.judge(t, s.play(t, e, site))
						site.Expect(s.Received...)
					})
				}
			}
		})
	}
}

// catalogue is what ts/scenes holds, with the script that its pages run.
type catalogue struct {
	Themes map[string][]json.RawMessage
	Stages map[string]scene
	script []byte
}

var loaded *catalogue

func loadScenes(t testing.TB) *catalogue {
	if loaded == nil {
		c := &catalogue{script: must(bundle.ForPage("../../ts/scenes/play.ts"))(t)}
		check(t, json.Unmarshal(runNode(t, "scenes/list.ts"), c))
		loaded = c
	}
	return loaded
}

// stage serves the pages of that name in ts/scenes/stages.ts.
func stage(t testing.TB, name string) *testsite.Site {
	site := testsite.New(t)
	pages, found := loadScenes(t).Stages[name]
	if !found {
		t.Fatalf("there is no stage %q", name)
	}
	pages.serve(t, site, `data-stage="`+name+`"`)
	return site
}

func (s scene) serve(t testing.TB, site *testsite.Site, which string) {
	script := loadScenes(t).script
	site.Handle("/play.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = w.Write(script)
	})
	pages := map[string]scenePage{"/": s.scenePage}
	maps.Copy(pages, s.Pages)
	for path, page := range pages {
		site.Handle(path, func(w http.ResponseWriter, _ *http.Request) {
			for name, value := range page.Headers {
				w.Header().Set(name, value)
			}
			site.WritePage(w, fmt.Sprintf(`%s<script src="/play.js" %s data-path="%s"></script>`, page.HTML, which, path))
		})
	}
}

func (s scene) play(t *testing.T, e *engine, site *testsite.Site) player.Result {
	for name, content := range s.Files {
		check(t, os.WriteFile(filepath.Join(e.files, name), []byte(content), 0o600))
	}
	m := must(macro.FromFields(map[string]json.RawMessage{"steps": s.Steps, "vars": s.Vars}))(t)
	m.StartURL = site.Origin + "/"
	ctx := t.Context()
	id := must(e.jobs.Start(ctx, jobs.Request{Macro: jobs.Saved{Macro: m}, Data: must(macro.ParseData(s.Rows))(t)}))(t)
	defer func() { check(t, e.jobs.Stop(ctx, id)) }()
	for questions := s.Questions; ; questions = questions[1:] {
		check(t, e.jobs.Wait(ctx, id, time.Minute, nil))
		report := must(e.jobs.Report(ctx, id, jobs.Filter{}))(t)
		asked := report.NeedsUser
		switch {
		case report.Status == store.Running:
			t.Fatalf("the run is still at step %d", report.Step)
		case asked == nil && len(questions) == 0:
			return convert[player.Result](t, report.Results[len(report.Results)-1])
		case asked == nil:
			t.Fatalf("the run did not ask %s; it ended with %s", questions[0].Code, report.Results)
		case len(questions) == 0 || asked.Code != questions[0].Code || !strings.Contains(asked.Message, questions[0].Says):
			t.Fatalf("the run asked %s: %s\nwant %+v", asked.Code, asked.Message, questions)
		}
		check(t, e.jobs.Answer(ctx, id, 0, questions[0].Answer))
	}
}

func (s scene) judge(t *testing.T, got player.Result) {
	if want := cmp.Or(s.Status, player.Done); got.Status != want {
		t.Errorf("the row is %s, want %s; its error is %+v", got.Status, want, got.Error)
	}
	if s.Error != nil && (got.Error == nil || got.Error.Code != s.Error.Code || !strings.Contains(got.Error.Message, s.Error.Says)) {
		t.Errorf("the error is %+v, want %+v", got.Error, s.Error)
	}
	if s.Stored != nil && !reflect.DeepEqual(map[string]any(got.Vars), s.Stored) {
		t.Errorf("the row stored\n  %v\nwant\n  %v", got.Vars, s.Stored)
	}
	if !slices.EqualFunc(got.Warnings, s.Warnings, strings.Contains) {
		t.Errorf("the warnings are %q, want %q", got.Warnings, s.Warnings)
	}
	saved := map[string]string{}
	for _, path := range got.Files {
		saved[filepath.Base(path)] = string(must(os.ReadFile(path))(t))
	}
	if !maps.Equal(saved, s.Saved) {
		t.Errorf("the row saved %q, want %q", saved, s.Saved)
	}
}
