package server

import (
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/fault"
	"rote/internal/mcpserver"
	"rote/internal/oauth"
	"rote/internal/workspace"
)

func (s *Server) mountMCP(tools *mcpserver.Host) {
	// With no sessions, any of several servers can take any request, and each request has its bearer checked.
	transport := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools.Server }, &mcp.StreamableHTTPOptions{
		Stateless: true, MaxRequestBodyBytes: MaxJSONBytes, PropagateRequestCancellation: true,
		// admit does that, and knows the public name that a proxy on this machine passes on.
		DisableLocalhostProtection: true,
	})
	for _, path := range []string{"/mcp", "/api/mcp/http"} {
		s.routes = append(s.routes, path)
		endpoint := s.checkOrigin(s.guarded(s.resource(), func(w http.ResponseWriter, r *http.Request, caller workspace.Caller) error {
			if r.ContentLength > MaxJSONBytes {
				return &http.MaxBytesError{Limit: MaxJSONBytes}
			}
			transport.ServeHTTP(w, r.WithContext(mcpserver.As(r.Context(), caller)))
			return nil
		}))
		for _, method := range []string{"POST", "GET", "DELETE", "OPTIONS"} {
			s.Mux.Handle(method+" "+path, endpoint)
		}
	}
}

// checkOrigin refuses the pages of other sites, as MCP asks. A client that runs in a page on loopback, such as the
// MCP Inspector, is let through.
func (s *Server) checkOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if origin := r.Header.Get("Origin"); origin != "" {
			if from, err := url.Parse(origin); err != nil || origin != s.PublicURL.String() && !IsLoopback(from.Hostname()) {
				s.fail(w, r, fault.New(fault.Forbidden, "a page of %.100q may not call this server", origin))
				return
			}
			w.Header().Set("Access-Control-Allow-Origin", origin)
			w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate")
		}
		if r.Method != http.MethodOptions {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Access-Control-Allow-Methods", "POST, GET, DELETE")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, *")
		w.WriteHeader(http.StatusNoContent)
	})
}

func (s *Server) resource() string { return oauth.Resource(s.PublicURL.String()) }
