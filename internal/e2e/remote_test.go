package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/fault"
	"rote/internal/suite"
	"rote/internal/testsite"
)

func TestALocalRoteWorksOnAServer(t *testing.T) {
	t.Parallel()
	s, site := startServer(t), testsite.New(t)
	key := s.user("ben@example.com")
	site.Page("/lead", strings.Replace(leadForm, `name="name"`, `name="name" type="password"`, 1))
	r, hosted := startRoteWith(t, t.TempDir(), s.env(key), "--tools", "tests"), s.agent(key)
	localOnly := slices.DeleteFunc(toolNames(r), func(name string) bool { return slices.Contains(toolNames(hosted), name) })
	equal(t, "the tools that the server lacks", strings.Join(localOnly, " "), "execute_run execute_test")

	project := r.id("create_project", object{"name": "Shop"})
	environment := r.id("create_environment", object{"projectId": project, "name": "local", "baseUrl": site.Origin})
	r.do("set_variable", object{"environmentId": environment, "key": "pin", "value": "s3cr3t-pin", "secret": true})
	tests := map[string]string{}
	for title, expected := range map[string]string{"Saves": "Saved", "Thanks": "Thank you"} {
		check := step("assert", nil, "textContains:"+expected)
		if title == "Thanks" {
			check["options"] = object{"timeoutMs": 500}
		}
		test := testOf(title, step("navigate", nil, "/lead"), step("type", by("label", "Name"), "{{pin}}"), step("click", by("text", "Save"), ""), check)
		test["projectId"] = project
		tests[title] = r.id("create_test", test)
	}
	r.refuses("get_test", object{"testCaseId": "tst_none"}, fault.NotFound, "no test")

	startRoteWith(t, t.TempDir(), s.env(""), "--tools", "tests").refuses("list_projects", nil, fault.InvalidArgument, "ROTE_API_KEY is not")

	// It executes here, and the server gets the evidence.
	failed := call[suite.Execution](r, "execute_test", object{"testCaseId": tests["Thanks"], "environmentId": environment, "timeoutSeconds": 600})
	equal(t, "the status", failed.Status, suite.Failed)
	site.Expect("name=s3cr3t-pin")
	for _, artifact := range failed.Artifacts {
		equal(t, "the size of "+artifact.Name, must(os.Stat(artifact.Path))(t).Size() > 0 && strings.HasPrefix(artifact.Path, r.home), true)
	}
	for _, agent := range []*rote{r, hosted} {
		if picture, is := agent.raw("get_artifact", object{"executionId": failed.ID}).Content[0].(*mcp.ImageContent); !is || len(picture.Data) == 0 {
			t.Error("get_artifact gives no picture")
		}
	}
	run := r.id("create_run", object{"projectId": project, "name": "Nightly", "environmentId": environment})
	r.do("execute_run", object{"runId": run, "timeoutSeconds": 600})
	equal(t, "the run", call[testRun](hosted, "get_run", object{"runId": run}).outline(), "Saves:passed Thanks:failed")

	// So does `rote test`, under SmarTTest's names for the settings.
	command := roteTest(t, t.TempDir(), "--title", "Saves")
	command.Env = append(os.Environ(), "SMARTT_API_BASE_URL="+s.url, "SMARTT_MCP_API_KEY="+key)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	runs := call[struct{ Runs []struct{ ID string } }](hosted, "list_test_runs", object{"projectId": project}).Runs
	equal(t, "its run", call[testRun](hosted, "get_run", object{"runId": runs[0].ID}).outline(), "Saves:passed")

	dir := t.TempDir()
	for _, c := range []struct{ key, verb, says string }{{key, "pull", ""}, {key, "push", ""}, {key + "x", "pull", "refused ROTE_API_KEY"}} {
		command = exec.Command(must(os.Executable())(t), c.verb, dir, "--home", r.home)
		command.Env = s.env(c.key)
		if output, err := command.CombinedOutput(); (err != nil) != (c.says != "") || !strings.Contains(string(output), c.says) {
			t.Errorf("rote %s: %v\n%s", c.verb, err, output)
		}
	}
	must(os.Stat(filepath.Join(dir, "rote.json")))(t)
	_, err := os.Stat(filepath.Join(r.home, "rote.db"))
	equal(t, "this home has no database", os.IsNotExist(err), true)
}

func TestAServerSpeaksTLS(t *testing.T) {
	t.Parallel()
	lender, dir := httptest.NewTLSServer(nil), t.TempDir()
	defer lender.Close()
	pair := lender.TLS.Certificates[0]
	certificate := writeFile(t, dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})))
	key := writeFile(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))(t)})))
	s := startServer(t, "--tls-cert", certificate, "--tls-key", key)
	response, err := lender.Client().Get(s.url + "/healthz")
	check(t, err)
	defer response.Body.Close()
	equal(t, "the answer over TLS", response.StatusCode == http.StatusOK && response.TLS != nil, true)

	command := roteTest(t, t.TempDir())
	command.Env = s.env("any")
	if output, _ := command.CombinedOutput(); !strings.Contains(string(output), "unknown authority") {
		t.Errorf("a client that does not trust it says %s", output)
	}
}
