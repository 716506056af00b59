package export

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rote/internal/browser"
	"rote/internal/convert"
	"rote/internal/demo"
	"rote/internal/macro"
	"rote/internal/suite"
	"rote/internal/testfiles"
	"rote/internal/testsite"
)

// newProject makes a folder in which @playwright/test is the one inside the package playwright.
func newProject(t *testing.T) string {
	dir, modules := t.TempDir(), got(filepath.Abs("../../node_modules"))(t)
	write(t, dir+"/node_modules/@playwright/test/index.js", `module.exports = require("playwright/test");`)
	write(t, dir+"/node_modules/@playwright/test/index.d.ts", `export * from "playwright/test";`)
	for _, name := range []string{"playwright", "@types"} {
		got(0, os.Symlink(filepath.Join(modules, name), filepath.Join(dir, "node_modules", name)))(t)
	}
	write(t, dir+"/tsconfig.json", `{"compilerOptions": {"strict": true, "noEmit": true, "noUncheckedIndexedAccess": true, "skipLibCheck": true,
		"target": "ES2022", "module": "preserve", "lib": ["ES2023", "DOM", "DOM.Iterable"], "types": ["node"]}, "include": ["*.ts", "helpers", "unrun"]}`)
	launch := map[string]any{"executablePath": got(browser.Find(os.Getenv("ROTE_BROWSER")))(t), "args": testsite.BrowserArgs}
	write(t, dir+"/playwright.config.ts", "export default "+asJSON(map[string]any{"workers": 1, "reporter": "json", "testIgnore": "unrun/*", "use": map[string]any{"launchOptions": launch}}))
	got(0, os.CopyFS(dir+"/helpers", os.DirFS("helpers")))(t)
	return dir
}

// outcomes runs the project, and gives the status of each file's tests, followed by their errors.
func outcomes(t *testing.T, dir string) map[string]string {
	command := exec.Command("node", "node_modules/playwright/cli.js", "test")
	command.Dir, command.Env = dir, append(os.Environ(), "ROTE_VAR_DESK=s3cret-key")
	printed, _ := command.Output()
	type spec struct {
		File  string
		Tests []struct {
			Results []struct {
				Status string
				Errors []struct{ Message string }
			}
		}
	}
	var report struct {
		Suites []struct{ Specs []spec }
		Errors []any
	}
	if err := json.Unmarshal(printed, &report); err != nil || len(report.Errors) > 0 {
		t.Fatalf("Playwright did not run: %v\n%.3000s", report.Errors, printed)
	}
	all := map[string]string{}
	for _, file := range report.Suites {
		for _, s := range file.Specs {
			result := s.Tests[0].Results[0]
			all[strings.TrimSuffix(s.File, ".spec.ts")] += result.Status + when(len(result.Errors) > 0, fmt.Sprint(result.Errors)) + ";"
		}
	}
	return all
}

func crmTests(t *testing.T) map[string]suite.Case {
	project, cases := got(testfiles.Read("../../examples/crm-tests"))(t), map[string]suite.Case{}
	for _, item := range project.Items {
		if item.Test != nil {
			cases[item.Name()] = got(project.Case(item))(t)
		}
	}
	return cases
}

func crmAt(url string) suite.Environment {
	return suite.Environment{Name: "local", BaseURL: url, Variables: []suite.Variable{{Key: "domain", Value: "example.test"}}}
}

func newCRM(t *testing.T) *demo.CRM {
	crm := got(demo.Start())(t)
	t.Cleanup(func() { _ = crm.Close() })
	return crm
}

const oddName = "Zoë \"Z\" O'Neil `${1}` \\ </script>"

func addLeads(t *testing.T, crm *demo.CRM) *macro.Macro {
	m := parsed(t, read(t, "../../examples/add-leads.json"))
	m.Vars["crm"], m.DataSource = crm.URL(), &macro.DataSource{Type: "inline", Columns: strings.Fields("name email company phone plan newsletter notes"), Rows: [][]string{
		{oddName, "zoe@example.test", "Acme", "", "Enterprise", "yes", "One\nTwo"}, {"Kofi", "kofi@example.test", "", "", "Starter", "no", ""},
	}}
	return m
}

func checkLeads(t *testing.T, crm *demo.CRM) {
	t.Helper()
	if leads := crm.Leads(); len(leads) != 2 || leads[0].Name != oddName || leads[0].Plan != "Enterprise" || !leads[0].Newsletter || leads[1].Newsletter {
		t.Errorf("the CRM has %+v", leads)
	}
}

func TestExportsRunUnderPlaywright(t *testing.T) {
	t.Parallel()
	dir, want := newProject(t), map[string]string{}
	add := func(name, outcome string, file File) {
		if want[name] = outcome; outcome != "passed;" {
			// What is to fail need not be waited for as long.
			file.Content = []byte(strings.Replace(string(file.Content), "configure({ timeout: 10_000 })", "configure({ timeout: 300 })", 1))
		}
		write(t, filepath.Join(dir, name+".spec.ts"), string(file.Content))
	}
	sound, cases := newCRM(t), crmTests(t)
	for title, c := range cases {
		add(title, map[bool]string{false: "passed;", true: "skipped;"}[strings.Contains(title, "prints")], got(Test(Playwright, c, crmAt(sound.URL())))(t))
	}
	for defect, caught := range map[demo.Defect][2]string{
		demo.LosesThePlan: {"A lead keeps its plan", "failed toHaveText"}, demo.SavesTwice: {"A new lead is listed once", "failed toHaveCount"},
	} {
		broken := httptest.NewServer(newCRM(t).Broken(defect))
		defer broken.Close()
		add(string(defect), caught[1], got(Test(Playwright, cases[caught[0]], crmAt(broken.URL)))(t))
	}
	keyed := newCRM(t)
	add("rows", "passed;passed;", got(Macro(Playwright, addLeads(t, keyed), nil))(t))

	sites := map[string]*testsite.Site{}
	for _, path := range []string{"testdata/plain.json", "testdata/beyond.json", studio + "places.json", "cleanup"} {
		name, site := filepath.Base(path), newStudio(t)
		if sites[name] = site; name != "cleanup" {
			m := got(convert.Import(name, []byte(site.Fill(read(t, path))), convert.Options{}))(t).Macros[0]
			add(name, "passed;", got(Macro(Playwright, m, pick))(t))
		}
	}
	tell := func(what string) []macro.Step {
		return []macro.Step{{Type: macro.Request, Value: "/answer?record=" + what}}
	}
	add("cleanup", "failed Not exported from Rote: step 1, command 1 (mailRead)", got(Test(Playwright, suite.Case{
		Test:     suite.Test{Title: "Mail", Steps: []suite.Step{{Action: "Read", Commands: append([]macro.Step{{Type: macro.MailRead}}, tell("after")...)}}},
		Cleanups: []suite.Action{{Name: "1", Commands: []macro.Step{{Type: macro.Fail, Value: "no"}}}, {Name: "test", Commands: tell("cleaned")}},
	}, suite.Environment{BaseURL: sites["cleanup"].Origin}))(t))
	for i, m := range everyWord(t) {
		write(t, fmt.Sprintf("%s/unrun/%d.ts", dir, i), string(got(Macro(Playwright, m, pick))(t).Content))
	}

	if printed, err := exec.Command("../../node_modules/.bin/tsc", "-p", dir).CombinedOutput(); err != nil {
		t.Errorf("the exports do not type-check: %v\n%s", err, printed)
	}
	had := outcomes(t, dir)
	for name, outcome := range want {
		if rest, fails := strings.CutPrefix(outcome, "failed "); had[name] != outcome && (!fails || !strings.HasPrefix(had[name], "failed") || !strings.Contains(had[name], rest)) {
			t.Errorf("%s: got %.1500s, want %s", name, had[name], outcome)
		}
	}
	checkLeads(t, keyed)
	if leads := sound.Leads(); len(leads) != 3 || !slices.ContainsFunc(leads, func(l demo.Lead) bool { return l.Plan == "Enterprise" }) {
		t.Errorf("the tests have left %+v", leads)
	}
	sites["plain.json"].Expect(plainReceived()...)
	sites["cleanup"].Expect("cleaned")
	sites["places.json"].Expect("floor", "room", "house", "annex", "house", "room", "offer")
	sites["beyond.json"].Expect(`{"key":"s3cret-key","who":"O'Neil for \"more\""}`, `["O'Neil for \"more\"", 2]`, "a="+who+"&b", "confirm false", "prompt "+who, "room",
		fmt.Sprintf(`day=&file=&guest=Ada&level=0&mail=&notes=9"5 Oak+Elm %d 4 Elm&password=s3cret-key&plan=b&token=t-1`, len(sites["beyond.json"].Origin+"/room.html")),
		"room", "floor", "annex", "house")
}
