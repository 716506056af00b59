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
	Route(s, "workspace/resolve", tests.Resolve)
	Route(s, "workspace/get-project", tests.GetProject)
	Route(s, "workspace/export", tests.Export)
	Route(s, "workspace/import", tests.Import)
	Route(s, "workspace/select", tests.Select)
	Route(s, "workspace/get-test", tests.GetTest)
	Route(s, "workspace/quality-input", tests.QualityInput)
	Route(s, "workspace/draft", tests.Draft)
	Route(s, "workspace/create-test", tests.CreateTest)
	Route(s, "workspace/create-action", tests.CreateAction)
	Route(s, "workspace/list-actions", tests.ListActions)
	Route(s, "workspace/list-repairs", tests.ListRepairs)
	Route(s, "workspace/review-repair", tests.ReviewRepair)
	Route(s, "workspace/list-variables", tests.ListVariables)
	Route(s, "workspace/set-variable", tests.SetVariable)
	Route(s, "workspace/create-run", tests.CreateRun)
	Route(s, "workspace/get-run", tests.GetRun)
	Route(s, "workspace/close-run", tests.CloseRun)
	Route(s, "workspace/job", tests.Job)
	Route(s, "workspace/finish", tests.Finish)
	Route(s, "workspace/get-execution", tests.GetExecution)

	Poll(s, "runner/beat", s.Dispatch.Beat)
	Poll(s, "runner/take", s.Dispatch.Take)
	Poll(s, "runner/next-command", whileKeyHolds(s, s.Dispatch.NextCommand))
	Route(s, "runner/finish", s.Dispatch.Finish)
	Route(s, "runner/conclude", s.Dispatch.Conclude)
	Route(s, "runner/release", s.Dispatch.Release)
	Route(s, "runner/leave", s.Dispatch.Leave)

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
