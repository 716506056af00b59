package mcpserver

import (
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/report"
	"rote/internal/suite"
	"rote/internal/tester"
	"rote/internal/workspace"
)

// This file words executions and their artifacts for an agent, which pays for every byte.

const (
	// maxImageBytes stays under what models take, after base64.
	maxImageBytes = 3 << 20
	// maxArtifactText is given at once.
	maxArtifactText = 20_000
	maxListedFiles  = 30
)

type problemAnswer struct {
	suite.Failure
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
}

type tryAnswer struct {
	Status      suite.Status    `json:"status"`
	Error       *problemAnswer  `json:"error,omitempty"`
	OtherErrors []problemAnswer `json:"otherErrors,omitempty"`
	DurationMs  int64           `json:"durationMs"`
}

type artifactAnswer struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// Path is on this machine. For a file that a server has, URL takes its place.
	Path string `json:"path,omitempty"`
	URL  string `json:"url,omitempty"`
}

// locate says where an artifact of a try is. 0 is the last try.
func (c *call) locate(executionID string, try int, a suite.Artifact) artifactAnswer {
	answer, server := artifactAnswer{Name: a.Name, Kind: a.Kind, Path: a.Path}, c.PublicURL
	if c.Server != nil {
		server = c.Server.Address()
	}
	if a.Path == "" && server != "" {
		answer.URL = fmt.Sprintf("%s/api/v1/artifacts/%s/%d/%s", server, executionID, try, url.PathEscape(a.Name))
	}
	return answer
}

func tryOf(e suite.Execution) tryAnswer {
	try := tryAnswer{Status: e.Status, DurationMs: e.DurationMs}
	for i, p := range report.Problems(suite.Case{}, e) {
		if problem := (problemAnswer{p.Failure, p.Expected, p.Actual}); i == 0 && e.Error != nil {
			try.Error = &problem
		} else {
			try.OtherErrors = append(try.OtherErrors, problem)
		}
	}
	return try
}

func (c *call) executionAnswer(e workspace.Execution, withTimeline bool) any {
	answer := struct {
		ID string `json:"executionId"`
		tryAnswer
		Flaky       bool             `json:"flaky,omitempty"`
		Earlier     []tryAnswer      `json:"earlier,omitempty"`
		TestCaseID  string           `json:"testCaseId,omitempty"`
		Version     int              `json:"version,omitempty"`
		RunID       string           `json:"runId,omitempty"`
		Vars        macro.Vars       `json:"vars,omitempty"`
		Warnings    []string         `json:"warnings,omitempty"`
		ManualSteps []int            `json:"manualSteps,omitempty"`
		Repairs     []suite.Repair   `json:"repairs"`
		Timeline    []suite.Moment   `json:"timeline,omitempty"`
		Artifacts   []artifactAnswer `json:"artifacts"`
		Omitted     []string         `json:"omitted,omitempty"`
		Next        string           `json:"next,omitempty"`
	}{
		ID: e.ID, tryAnswer: tryOf(e.Execution), Flaky: e.Flaky, Version: e.Version, RunID: e.RunID, Vars: e.Vars, Warnings: e.Warnings,
		ManualSteps: e.ManualSteps, Repairs: append([]suite.Repair{}, e.Repairs...), Artifacts: []artifactAnswer{},
	}
	for _, try := range e.Earlier {
		answer.Earlier = append(answer.Earlier, tryOf(try))
	}
	if vars, _ := json.Marshal(e.Vars); len(vars) > maxArtifactText {
		answer.Vars, answer.Omitted = nil, append(answer.Omitted, fmt.Sprintf("vars, which take %d bytes", len(vars)))
	}
	extra := len(e.Artifacts) - maxListedFiles
	for _, artifact := range e.Artifacts {
		if extra > 0 && artifact.Kind == "screenshot" {
			extra--
		} else {
			answer.Artifacts = append(answer.Artifacts, c.locate(e.ID, 0, artifact))
		}
	}
	if left := len(e.Artifacts) - len(answer.Artifacts); left > 0 {
		answer.Omitted = append(answer.Omitted, fmt.Sprintf("the first %d screenshots, which the timeline names", left))
	}
	if withTimeline {
		var left int
		answer.TestCaseID = e.TestCaseID
		if answer.Timeline, left = latest(e.Timeline, 0); left > 0 {
			answer.Omitted = append(answer.Omitted, fmt.Sprintf("the first %d commands, which the artifact timeline has", left))
		}
	}
	switch {
	case e.Status == tester.Running:
		answer.Next = "The test goes on. Wait for it with get_execution."
	case len(e.Repairs) > 0:
		answer.Next = "The test is unchanged: accept or refuse each repair with review_repair."
	}
	return answer
}

type getArtifactArgs struct {
	ExecutionID string `json:"executionId" need:"yes"`
	Name        string `json:"name" about:"An artifact's name, or a kind: failure, screenshot, timeline, console, network, video or download."`
	Try         int    `json:"try" range:"1 100" about:"Of a test with retries; by default the last, or for a flaky test's screenshot the last that failed."`
	Offset      int    `json:"offset" range:"0 1000000000" about:"Go on with a long text from its nextOffset."`
}

func getArtifact(c *call, args getArtifactArgs) (any, error) {
	if c.Tester.IsExecuting(args.ExecutionID) {
		return nil, fault.New(fault.Conflict, "the execution has not ended yet; wait for it with get_execution")
	}
	artifact, err := c.Workspace.OpenArtifact(c.ctx, c.Caller, workspace.ArtifactRef{ExecutionID: args.ExecutionID, Name: args.Name, Try: args.Try})
	if err != nil {
		return nil, err
	}
	defer artifact.Close()
	answer := map[string]any{"name": artifact.Name, "kind": artifact.Kind, "mimeType": artifact.MimeType, "bytes": artifact.Bytes}
	if where := c.locate(args.ExecutionID, artifact.Try, artifact.Artifact); where.URL != "" {
		answer["url"] = where.URL
	} else {
		answer["path"] = where.Path
	}
	isImage := slices.Contains([]string{"failure", "screenshot"}, artifact.Kind) && artifact.Bytes <= maxImageBytes
	// A download stays a path: no secret in it has been masked.
	if !isImage && !slices.Contains([]string{"timeline", "console", "network"}, artifact.Kind) {
		return answer, nil
	}
	if !isImage {
		text, err := readPart(artifact, args.Offset, maxArtifactText+1)
		end := len(text)
		if end > maxArtifactText {
			// No character is cut in two.
			for end = maxArtifactText; end > 1 && !utf8.RuneStart(text[end]); {
				end--
			}
			answer["nextOffset"] = args.Offset + end
		}
		answer["text"] = strings.ToValidUTF8(string(text[:end]), "")
		return answer, err
	}
	content, err := readPart(artifact, 0, maxImageBytes)
	if err != nil {
		return nil, err
	}
	result, err := jsonResult(answer)
	if err == nil {
		result.Content = slices.Insert(result.Content, 0, mcp.Content(&mcp.ImageContent{Data: content, MIMEType: artifact.MimeType}))
	}
	return result, err
}

// readPart gives nothing from beyond a file's end.
func readPart(file io.ReadSeeker, offset, limit int) ([]byte, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil || int64(offset) >= size {
		return nil, err
	}
	if _, err := file.Seek(int64(offset), io.SeekStart); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}
