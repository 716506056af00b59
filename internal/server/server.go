// Package server is the HTTP door of `rote serve`: MCP, the API of runners and of local Rotes, health and metrics.
// The pages and OAuth are mounted on its Mux. It only translates; the services decide who may do what.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"time"

	"rote/internal/auth"
	"rote/internal/mcpserver"
	"rote/internal/workspace"
)

const (
	// MaxRequestBytes bounds every request. Most routes take far less.
	MaxRequestBytes = workspace.MaxArtifactBytes
	// MaxJSONBytes bounds a call of MCP or of the API, which is read only after its bearer has been checked.
	MaxJSONBytes = mcpserver.MaxMessageBytes

	maxHeaderBytes = 64 << 10
	headerTimeout  = 10 * time.Second
	bodyTimeout    = 10 * time.Minute
	idleTimeout    = 2 * time.Minute
	// grace is how long the requests under way have to end, once the server is told to stop.
	grace = 20 * time.Second
)

// Options are what a Server works with.
type Options struct {
	Version string
	// PublicURL is the origin at which users reach the server.
	PublicURL *url.URL
	Log       *slog.Logger
	// Proxies are those whose word on a client's address is believed.
	Proxies auth.Proxies
	Services
	// Health gives the reason why the server cannot do its work, or nil.
	Health func(context.Context) error
}

// Server answers on the routes of its Mux.
type Server struct {
	Options
	Mux *http.ServeMux

	metrics *metrics
	routes  []string
	// stopping ends when the server is told to stop, and with it the requests that only wait.
	stopping context.Context
	stop     context.CancelFunc
}

// New mounts the server's own routes.
func New(o Options) *Server {
	s := &Server{Options: o, Mux: http.NewServeMux()}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.metrics = newMetrics(o.Version)
	s.metrics.registry.MustRegister(queueMetrics{o.Dispatch})
	tools := mcpserver.NewHost(mcpserver.Backend{Version: o.Version, Workspace: o.Workspace, Dispatch: o.Dispatch, PublicURL: o.PublicURL.String(), Conceal: s.conceal})
	s.mountMCP(tools)
	s.mountAPI(tools)
	s.Mux.HandleFunc("GET /healthz", s.health)
	s.Mux.Handle("GET /metrics", s.metrics.handler())
	return s
}

// Routes lists those that take a bearer.
func (s *Server) Routes() []string { return s.routes }

func (s *Server) health(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 3*time.Second)
	defer cancel()
	w.Header().Set("Cache-Control", "no-store")
	if err := s.Health(ctx); err != nil {
		// Anyone may ask, so only the log has the reason.
		s.Log.Error("not healthy", "error", err)
		writeJSON(w, http.StatusServiceUnavailable, map[string]string{"status": "failing"})
		return
	}
	writeJSON(w, http.StatusOK, map[string]string{"status": "ok"})
}

// Serve answers until ctx ends, and then lets the requests under way end. It speaks TLS if it is given a configuration.
func (s *Server) Serve(ctx context.Context, listener net.Listener, secure *tls.Config) error {
	server := &http.Server{
		Handler: s.Handler(), TLSConfig: secure, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		MaxHeaderBytes: maxHeaderBytes, ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, IdleTimeout: idleTimeout,
	}
	ended := make(chan error, 1)
	go func() {
		if secure != nil {
			ended <- server.ServeTLS(listener, "", "")
		} else {
			ended <- server.Serve(listener)
		}
	}()
	defer s.stop()
	select {
	case err := <-ended:
		return errors.Join(err, server.Close())
	case <-ctx.Done():
	}
	s.Log.Info("stopping")
	s.stop()
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if err := server.Shutdown(patience); err != nil {
		s.Log.Warn("cutting off the requests that have not ended", "after", grace)
		_ = server.Close()
	}
	if err := <-ended; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
