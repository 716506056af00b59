package server

import (
	"encoding/json"
	"mime"
	"net/http"
	"strconv"
	"time"

	"rote/internal/auth"
	"rote/internal/dispatch"
	"rote/internal/mcpserver"
	"rote/internal/workspace"
)

// Services are what the routes call.
type Services struct {
	Accounts  *auth.Service
	Workspace *workspace.Service
	Dispatch  *dispatch.Service
}

func (s *Server) mountAPI(tools *mcpserver.Host) {
	tests := s.Workspace
	route(s, "workspace/resolve", tests.Resolve)
	route(s, "workspace/get-project", tests.GetProject)
	route(s, "workspace/export", tests.Export)
	route(s, "workspace/import", tests.Import)
	route(s, "workspace/select", tests.Select)
	route(s, "workspace/get-test", tests.GetTest)
	route(s, "workspace/quality-input", tests.QualityInput)
	route(s, "workspace/draft", tests.Draft)
	route(s, "workspace/create-test", tests.CreateTest)
	route(s, "workspace/create-action", tests.CreateAction)
	route(s, "workspace/list-actions", tests.ListActions)
	route(s, "workspace/list-repairs", tests.ListRepairs)
	route(s, "workspace/review-repair", tests.ReviewRepair)
	route(s, "workspace/list-variables", tests.ListVariables)
	route(s, "workspace/set-variable", tests.SetVariable)
	route(s, "workspace/create-run", tests.CreateRun)
	route(s, "workspace/get-run", tests.GetRun)
	route(s, "workspace/close-run", tests.CloseRun)
	route(s, "workspace/job", tests.Job)
	route(s, "workspace/finish", tests.Finish)
	route(s, "workspace/get-execution", tests.GetExecution)

	poll(s, "runner/beat", s.Dispatch.Beat)
	poll(s, "runner/take", s.Dispatch.Take)
	poll(s, "runner/next-command", s.Dispatch.NextCommand)
	route(s, "runner/finish", s.Dispatch.Finish)
	route(s, "runner/conclude", s.Dispatch.Conclude)
	route(s, "runner/release", s.Dispatch.Release)
	route(s, "runner/leave", s.Dispatch.Leave)

	s.handle(http.MethodPut, "uploads/{test}/{execution}/{number}", s.upload)
	// Tools give these addresses, so an agent's access token is taken too.
	s.mount("GET /api/v1/artifacts/{execution}/{try}/{name}", s.resource(), s.download)
	s.handle(http.MethodPost, "tools/{name}", func(w http.ResponseWriter, r *http.Request, caller workspace.Caller) error {
		var args json.RawMessage
		if err := readJSON(w, r, &args); err != nil {
			return err
		}
		result, err := tools.Call(mcpserver.As(r.Context(), caller), r.PathValue("name"), args)
		if err == nil {
			writeJSON(w, http.StatusOK, result)
		}
		return err
	})
}

func (s *Server) upload(w http.ResponseWriter, r *http.Request, caller workspace.Caller) error {
	visitOf(r).isRoutine = true
	// What is no number counts as 0, which the workspace refuses.
	number, _ := strconv.Atoi(r.PathValue("number"))
	kept, err := s.Workspace.Upload(r.Context(), caller,
		workspace.UploadArgs{TestCaseID: r.PathValue("test"), ExecutionID: r.PathValue("execution"), Number: number, Bytes: r.ContentLength, Content: r.Body})
	if err == nil {
		writeJSON(w, http.StatusOK, kept)
	}
	return err
}

func (s *Server) download(w http.ResponseWriter, r *http.Request, caller workspace.Caller) error {
	try, _ := strconv.Atoi(r.PathValue("try"))
	file, err := s.Workspace.OpenArtifact(r.Context(), caller, workspace.ArtifactRef{ExecutionID: r.PathValue("execution"), Name: r.PathValue("name"), Try: try})
	if err != nil {
		return err
	}
	defer file.Close()
	// Whatever the file holds, no browser is to show it.
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	http.ServeContent(w, r, "", time.Time{}, file)
	return nil
}
