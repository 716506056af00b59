package e2e

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"rote/internal/testsite"
)

// projectFiles writes a project, and gives its folder.
func projectFiles(t testing.TB, files object) string {
	dir := t.TempDir()
	files["rote.json"] = object{"format": 1, "project": "Shop"}
	for name, content := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		writeFile(t, dir, name, string(must(json.Marshal(content))(t)))
	}
	return dir
}

func testOf(title string, commands ...object) object {
	return object{"title": title, "steps": []object{{"action": "Do it", "commands": commands}}}
}

func roteTest(t testing.TB, home string, args ...string) *exec.Cmd {
	return exec.Command(must(os.Executable())(t), append([]string{"test"}, roteArgs(home, args...)[1:]...)...)
}

// junitOutline gives each test's name with the elements in it, as in "Pay:failure".
func junitOutline(t testing.TB, path string) string {
	var read struct {
		Cases []struct {
			Name  string                       `xml:"name,attr"`
			Parts []struct{ XMLName xml.Name } `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	check(t, xml.Unmarshal(must(os.ReadFile(path))(t), &read))
	var outline []string
	for _, c := range read.Cases {
		for _, part := range c.Parts {
			if part.XMLName.Local != "system-out" {
				c.Name += ":" + part.XMLName.Local
			}
		}
		outline = append(outline, c.Name)
	}
	return strings.Join(outline, " ")
}

func TestTestsFromFilesInCI(t *testing.T) {
	t.Parallel()
	const password = "correct-horse-9431"
	site := testsite.New(t)
	url := site.Page("/", leadForm)
	site.Page("/odd", `<h1>&lt;img src=x&gt; ]]&gt;</h1>`)
	var visits atomic.Int32
	site.Handle("/moody", func(w http.ResponseWriter, _ *http.Request) {
		site.WritePage(w, map[bool]string{true: "Busy", false: "Ready"}[visits.Add(1) == 1])
	})
	quickly := func(s object) object { s["options"] = object{"timeoutMs": 1000}; return s }
	dir := projectFiles(t, object{
		"environments/live.json": object{"name": "live", "baseUrl": "http://127.0.0.1:1", "secrets": []string{"admin-password"}},
		"tests/a.json":           testOf("Secret", step("navigate", nil, "/"), step("type", by("label", "Name"), "{{admin-password}}"), step("click", by("text", "Save"), ""), step("assert", nil, "textContains:Saved")),
		"tests/b.json":           testOf("Wrong", step("navigate", nil, "/odd"), quickly(step("assert", by("css", "h1"), "textEquals:Welcome"))),
		"tests/c.json":           testOf("Moody", step("navigate", nil, "/moody"), quickly(step("assert", nil, "textContains:Ready"))),
		"tests/d.json":           testOf("Manual"),
	})
	home, out := t.TempDir(), t.TempDir()
	command := roteTest(t, home, dir, "--base-url", url, "--retries", "1", "--junit", filepath.Join(out, "junit.xml"), "--html", out)
	command.Env = append(os.Environ(), "ROTE_VAR_ADMIN_PASSWORD="+password, "SMARTT_ARTIFACTS_DIR="+filepath.Join(out, "kept"))
	printed, _ := command.CombinedOutput()
	t.Logf("%s", printed)

	equal(t, "the exit status", command.ProcessState.ExitCode(), 1)
	site.Expect("name=" + password)
	equal(t, "the JUnit file", junitOutline(t, filepath.Join(out, "junit.xml")), "Moody:flakyFailure Secret Wrong:failure:rerunFailure Manual:skipped")
	for _, want := range []string{"2 passed (1 flaky), 1 failed, 1 manual and skipped", "<img src=x> ]]>", "Screenshot: " + filepath.Join(out, "kept")} {
		contains(t, string(printed), want)
	}
	check(t, filepath.WalkDir(out, func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(append(content, printed...), []byte(password)) {
			t.Errorf("%s or the output holds the secret", path)
		}
		return err
	}))
	if databases := must(filepath.Glob(filepath.Join(home, "*.db")))(t); len(databases) > 0 {
		t.Errorf("tests from files have made %s", databases)
	}

	// The page is served alone, so that it can show only what it holds.
	page := must(os.ReadFile(filepath.Join(out, "index.html")))(t)
	site.Handle("/outcome", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	row := func(title string) object {
		return object{"locators": by("css", ".test > summary")["locators"], "hasText": title}
	}
	seen := startRote(t).run("run_steps", object{"steps": []object{
		step("navigate", nil, strings.TrimSuffix(url, "/")+"/outcome"),
		step("assert", by("role", "heading:1 of 4 tests did not pass"), "exists"),
		step("assert", by("css", ".failed .body > .failure .versus"), "textContains:<img src=x> ]]>"),
		step("runJs", nil, `const picture = document.querySelector(".failure img"); picture.loading = "eager"; await picture.decode(); return picture.naturalWidth > 100`),
		step("assert", row("Secret"), "exists"),
		step("click", by("css", ".filter .flaky"), ""),
		step("assert", row("Moody"), "exists"),
		step("assert", row("Secret"), "notExists"),
	}}, "done: done")
	equal(t, "the failure's picture shows", seen.Results[0].Vars["result"], any(true))
}

func TestAnInterruptRunsCleanupsAndWritesReports(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	url := site.Page("/", leadForm)
	send := func(name string) []object {
		return []object{step("navigate", nil, "/"), step("type", by("label", "Name"), name), step("click", by("text", "Save"), ""), step("assert", nil, "textContains:Saved")}
	}
	endless := testOf("B", append(send("second"), step("wait", nil, "600000"))...)
	endless["cleanups"] = []string{"Tidy"}
	dir := projectFiles(t, object{
		"environments/e.json": object{"name": "e", "baseUrl": url}, "actions/tidy.json": object{"name": "Tidy", "commands": send("tidied")},
		"tests/a.json": testOf("A", send("first")...), "tests/b.json": endless, "tests/c.json": testOf("C", send("third")...),
	})
	home, out := t.TempDir(), t.TempDir()
	check(t, exec.Command(must(os.Executable())(t), "push", dir, "--home", home).Run())
	command := roteTest(t, home, "--parallel", "1", "--junit", filepath.Join(out, "junit.xml"), "--html", out)
	var printed bytes.Buffer
	command.Stdout, command.Stderr = &printed, t.Output()
	check(t, command.Start())
	t.Cleanup(func() { _ = command.Process.Kill() })
	site.Await(2)
	check(t, command.Process.Signal(os.Interrupt))
	_ = command.Wait()

	equal(t, "the exit status", command.ProcessState.ExitCode(), 1)
	site.Expect("name=first", "name=second", "name=tidied")
	contains(t, printed.String(), "Stopped: 1 passed, 2 not finished")
	equal(t, "the JUnit file", junitOutline(t, filepath.Join(out, "junit.xml")), "A B:skipped C:skipped")
	contains(t, string(must(os.ReadFile(filepath.Join(out, "index.html")))(t)), "The run was interrupted")
	words := strings.Fields(printed.String())
	runID := strings.TrimSuffix(words[slices.Index(words, "Recorded")+4], ".")
	equal(t, "the run", call[testRun](startRoteIn(t, home, "--tools", "tests"), "get_run", object{"runId": runID}).outline(), "A:passed B:pending C:pending")
}
