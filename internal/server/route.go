package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"rote/internal/fault"
	"rote/internal/workspace"
)

// handle mounts a route of the API. That takes API keys alone: it can give the values of secrets, which an agent
// with an access token is promised never to get.
func (s *Server) handle(method, path string, answer handler) {
	s.mount(method+" /api/v1/"+path, "", answer)
}

func (s *Server) mount(pattern, resource string, answer handler) {
	s.routes = append(s.routes, pattern)
	s.Mux.Handle(pattern, s.guarded(resource, answer))
}

// route serves a method of a service, with its arguments and its result as JSON.
func route[Args, Result any](s *Server, path string, method func(context.Context, workspace.Caller, Args) (Result, error)) {
	s.handle(http.MethodPost, path, serving(method))
}

// poll is route for what a runner calls all the time, and may wait in. A stop of the server ends it at once.
func poll[Args, Result any](s *Server, path string, method func(context.Context, workspace.Caller, Args) (Result, error)) {
	s.handle(http.MethodPost, path, func(w http.ResponseWriter, r *http.Request, caller workspace.Caller) error {
		visitOf(r).isRoutine = true
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(s.stopping, cancel)()
		return serving(method)(w, r.WithContext(ctx), caller)
	})
}

func serving[Args, Result any](method func(context.Context, workspace.Caller, Args) (Result, error)) handler {
	return func(w http.ResponseWriter, r *http.Request, caller workspace.Caller) (err error) {
		defer fault.Contain(&err)
		var args Args
		if err := readJSON(w, r, &args); err != nil {
			return err
		}
		result, err := method(r.Context(), caller, args)
		if err == nil {
			writeJSON(w, http.StatusOK, result)
		}
		return err
	}
}

// readJSON takes an empty body for no arguments.
func readJSON(w http.ResponseWriter, r *http.Request, into any) error {
	if r.ContentLength > MaxJSONBytes {
		return &http.MaxBytesError{Limit: MaxJSONBytes}
	}
	body := http.MaxBytesReader(w, r.Body, MaxJSONBytes)
	decoder := json.NewDecoder(body)
	// A number in a step keeps all its digits.
	decoder.UseNumber()
	err := decoder.Decode(into)
	if err == nil {
		// Only at the end of the body does net/http begin to notice a caller who hangs up.
		_, err = io.Copy(io.Discard, body)
	}
	if _, isTooLarge := errors.AsType[*http.MaxBytesError](err); isTooLarge {
		return err
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return fault.New(fault.InvalidArgument, "the request's JSON cannot be read: %v", err)
	}
	return nil
}
