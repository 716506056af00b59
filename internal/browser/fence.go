package browser

import (
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"rote/internal/cdp"
	"rote/internal/origin"
)

// Fence fails each request of a session, and each hop of a redirect, that is for an origin which is not allowed.
// refused hears of it first, and must not wait.
func Fence(s *cdp.Session, allow *origin.List, refused func(fetch.EventRequestPaused)) {
	cdp.On(s, fetch.RequestPaused, func(e fetch.EventRequestPaused) {
		if e.Request == nil || allow.Allows(e.Request.URL) {
			cdp.Send(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: e.RequestID})
			return
		}
		refused(e)
		reason := network.ErrorReasonBlockedByClient
		if e.ResourceType == network.ResourceTypeDocument {
			// This leaves the page where it is, and not on an error page.
			reason = network.ErrorReasonAborted
		}
		cdp.Send(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: e.RequestID, ErrorReason: reason})
	})
	cdp.Send(s, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{{URLPattern: "http*"}}})
}

// allowedOrigin is an origin as the extension's rules for popups need it. ts/extension/fence.ts says more.
type allowedOrigin struct {
	Domain     string `json:"domain"`
	Expression string `json:"expression"`
}

var socketPattern = regexp.MustCompile(`^ws(s?)://(\*\.)?(.+?)(?::(\*|\d+))?/\*$`)

func allowedOrigins(allow *origin.List) (origins []allowedOrigin) {
	if allow == nil {
		return nil
	}
	for _, pattern := range allow.Sockets() {
		parts := socketPattern.FindStringSubmatch(pattern)
		secure, host, port := parts[1], strings.ReplaceAll(parts[3], `\`, ""), parts[4]
		expression := "^(?:http|ws)" + secure + "://"
		if parts[2] != "" {
			expression += `[^/@:]+\.`
		}
		expression += regexp.QuoteMeta(host)
		if port == "*" {
			expression += `(?::\d+)?`
		} else if own := map[string]string{"": "80", "s": "443"}[secure]; port != "" && port != own {
			expression += ":" + port
		}
		origins = append(origins, allowedOrigin{host, expression + "/"})
	}
	return origins
}
