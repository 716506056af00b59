package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/client"
	"rote/internal/suite"
	"rote/internal/testbed"
	"rote/internal/vault"
	"rote/internal/workspace"
)

// homeWithKey keeps the system's keyring out of it.
func homeWithKey(t *testing.T) string {
	home := t.TempDir()
	writeFile(t, home, vault.KeyFileName, vault.NewKey())
	return home
}

func TestATeamMovesToPostgresAndABucketAndBack(t *testing.T) {
	t.Parallel()
	shared := []string{"--database", testbed.Postgres(t), "--artifacts", testbed.S3(t)}
	file := filepath.Join(t.TempDir(), "rote.zip")

	first := startServerIn(t, homeWithKey(t))
	key := first.user("ada@example.com", "--admin")
	agent := first.agent(key)
	project := agent.do("create_project", object{"name": "Shop"})["id"]
	job := workspace.JobArgs{
		EnvironmentID: agent.do("create_environment", object{"projectId": project, "name": "Staging", "baseUrl": "http://127.0.0.1:1"})["id"].(string),
		TestCaseID: agent.do("create_test", object{"projectId": project, "title": "Pay", "steps": []object{
			{"action": "Open", "commands": []object{{"type": "navigate", "value": "/"}}},
		}})["id"].(string),
	}
	agent.do("set_variable", object{"environmentId": job.EnvironmentID, "key": "password", "value": "hidden value", "secret": true})
	remote := must(client.New(first.url, key))(t)
	defer remote.Close()
	log := suite.Artifact{Name: "console.txt", Kind: "console", MimeType: "text/plain", Bytes: 17, Path: writeFile(t, t.TempDir(), "console.txt", "a line of the log")}
	finished := must(remote.Finish(t.Context(), workspace.Owner, workspace.FinishArgs{JobArgs: job, Execution: suite.Execution{ID: "exe_0123456789", Status: suite.Passed, Artifacts: []suite.Artifact{log}}}))(t)

	hasAll := func(s *teamServer) {
		t.Helper()
		remote := must(client.New(s.url, key))(t)
		defer remote.Close()
		equal(t, "the secret", must(remote.Job(t.Context(), workspace.Owner, job))(t).Environment.Variables[0].Value, "hidden value")
		var texts []string
		for _, part := range s.agent(key).raw("get_artifact", object{"executionId": finished.Execution.ID, "name": "console"}).Content {
			texts = append(texts, part.(*mcp.TextContent).Text)
		}
		if text := strings.Join(texts, "\n"); !strings.Contains(text, "a line of the log") {
			t.Errorf("the artifact is %s", text)
		}
	}
	if said := first.admin("backup", file); !strings.Contains(said, "1 account, 1 project, 1 test, 0 runs, 0 macros and 1 artifact") || !strings.Contains(said, file+".key") {
		t.Errorf("backup says %s", said)
	}

	moved := &teamServer{t: t, home: homeWithKey(t), database: shared}
	moved.admin("restore", file)
	hasAll(startServerIn(t, moved.home, shared...))

	stranger := exec.CommandContext(t.Context(), must(os.Executable())(t), append([]string{"serve", "--listen", "127.0.0.1:0", "--home", homeWithKey(t)}, shared...)...)
	if said, err := stranger.CombinedOutput(); err == nil || !strings.Contains(string(said), "need the same ROTE_KEY") {
		t.Errorf("a server with another key says %s (%v)", said, err)
	}

	moved.admin("backup", file)
	back := &teamServer{t: t, home: homeWithKey(t)}
	back.admin("restore", file)
	hasAll(startServerIn(t, back.home))
}
