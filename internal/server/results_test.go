package server

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rote/internal/artifacts"
	"rote/internal/client"
	"rote/internal/fault"
	"rote/internal/suite"
	"rote/internal/workspace"
)

func fileOf(t *testing.T, name, kind, content string) suite.Artifact {
	path := filepath.Join(t.TempDir(), "file")
	must(0, os.WriteFile(path, []byte(content), 0o600))(t)
	return suite.Artifact{Name: name, Kind: kind, MimeType: "text/html", Path: path, Bytes: int64(len(content))}
}

func (r *running) finishing(id string, files ...suite.Artifact) workspace.FinishArgs {
	return workspace.FinishArgs{JobArgs: r.job, Execution: suite.Execution{ID: id, Status: suite.Failed, Artifacts: files}}
}

func TestAResultArrivesOnceWithItsFiles(t *testing.T) {
	r := start(t)
	// The first answer to finish is lost on its way.
	var finishes atomic.Int32
	lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if strings.HasSuffix(request.URL.Path, "/finish") && finishes.Add(1) == 1 {
			r.Handler().ServeHTTP(httptest.NewRecorder(), request)
			panic(http.ErrAbortHandler)
		}
		r.Handler().ServeHTTP(w, request)
	}))
	defer lossy.Close()
	page := fileOf(t, "a/b ü.html", "download", "<script>alert(1)</script>")
	args := r.finishing("one", page, fileOf(t, "console.json", "console", "[]"), fileOf(t, "empty", "download", ""), suite.Artifact{Name: "lost", Path: filepath.Join(t.TempDir(), "lost")})
	args.Execution.Earlier = []suite.Execution{{Status: suite.Failed, Artifacts: []suite.Artifact{fileOf(t, "console.json", "console", `["first"]`)}}}
	kept := must(r.client(lossy.URL).Finish(t.Context(), r.user, args))(t).Execution
	if len(kept.Artifacts) != 3 || kept.Artifacts[0].Path != page.Path || len(kept.Warnings) != 1 || finishes.Load() != 2 {
		t.Errorf("after %d tries: %+v", finishes.Load(), kept)
	}

	got := r.ask("POST", "/api/v1/tools/get_execution", `{"executionId": "one"}`)
	const address = "/api/v1/artifacts/one/0/a%2Fb%20%C3%BC.html"
	if got.is(t, 200, "https://rote.example"+address); strings.Contains(got.body, filepath.Dir(page.Path)) {
		t.Errorf("the server has kept a path: %s", got.body)
	}
	download := r.ask("GET", address, "")
	if download.is(t, 200, "alert(1)"); download.header.Get("Content-Type") != "application/octet-stream" {
		t.Errorf("it is served as %s", download.header.Get("Content-Type"))
	}
	r.ask("GET", address, "", "Range", "bytes=1-6").is(t, 206, "script")
	r.ask("POST", "/api/v1/tools/get_artifact", `{"executionId": "one", "name": "console", "try": 1}`).is(t, 200, "first")
	r.ask("PUT", "/api/v1/uploads/"+r.job.TestCaseID+"/one/1", "other").is(t, 409, "recorded once")

	for _, c := range []struct{ age, files int }{{-1, 0}, {1, 4}} {
		if deleted := must(artifacts.Expire(t.Context(), r.Workspace.Files, time.Now().AddDate(0, 0, c.age)))(t); deleted != c.files {
			t.Errorf("%d files have expired, not %d", deleted, c.files)
		}
	}
	r.ask("GET", address, "").is(t, 404, "retention")
}

func TestAResultCannotNameAFileOfTheServerOrOfAnotherExecution(t *testing.T) {
	r := start(t)
	c := r.client(r.url)
	others := must(c.Finish(t.Context(), r.user, r.finishing("one", fileOf(t, "log", "console", "private"))))(t).Execution.Artifacts[0]
	own := strings.Replace(others.Key, "/one/", "/two/", 1)
	for _, forged := range []suite.Artifact{{Path: others.Path}, {Path: "/executions/" + others.Key}, {Key: others.Key}, {Key: own + "/../../one/1"}} {
		_, err := client.Call[workspace.Finished](t.Context(), c, "workspace/finish", r.finishing("two", forged))
		refused(t, err, fault.InvalidArgument, "has not been uploaded")
	}
	r.ask("PUT", "/api/v1/uploads/"+r.job.TestCaseID+"/..%2Fone/1", "other").is(t, 400, "letters")
	r.ask("PUT", "/api/v1/uploads/"+r.job.TestCaseID+"/two/x", "other").is(t, 413, "at most")
}

// refusing fails as a bucket does whose key has expired, or that is away.
type refusing struct {
	artifacts.Store
	why error
}

func (b refusing) Put(context.Context, string, io.Reader, int64) error { return b.why }

func (b refusing) Open(context.Context, string) (io.ReadSeekCloser, error) { return nil, b.why }

func TestAFailingBucketCostsNoResultAndIsNamedOnlyInTheLog(t *testing.T) {
	r := start(t)
	c, file := r.client(r.url), fileOf(t, "log", "console", "[]")
	must(c.Finish(t.Context(), r.user, r.finishing("before", file)))(t)
	for _, code := range []fault.Code{fault.Forbidden, fault.InvalidArgument, fault.Disconnected} {
		r.Workspace.Files = refusing{why: fault.New(code, "s3.internal says no")}
		kept := must(c.Finish(t.Context(), r.user, r.finishing(string(code), file)))(t).Execution
		if len(kept.Artifacts) != 0 || len(kept.Warnings) != 1 || strings.Contains(kept.Warnings[0], "s3.internal") {
			t.Errorf("after %s: %+v", code, kept)
		}
		r.ask("GET", "/api/v1/artifacts/before/0/log", "").is(t, 500, "its log has the cause")
	}
	if !strings.Contains(r.log.String(), "s3.internal says no") {
		t.Errorf("the log lacks the cause: %s", r.log.String())
	}
}
