package mcpserver

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/page"
)

// maxListBytes bounds a list of console entries or requests for which no limit was given.
const maxListBytes = 12_000

type screenshotArgs struct {
	neededTabArg
	Format    string          `json:"format" enum:"png jpeg" default:"\"png\""`
	Quality   int             `json:"quality" range:"0 100" default:"80" about:"For jpeg."`
	FullPage  bool            `json:"fullPage"`
	Target    json.RawMessage `json:"target" shape:"element"`
	MaxPixels int             `json:"maxPixels" range:"1 64000000" default:"4000000"`
	MaxBytes  int             `json:"maxBytes" range:"1 30000000" default:"1000000"`
	timeoutArg
}

type consoleLogsArgs struct {
	tabArg
	Level  string  `json:"level" enum:"debug log info warn warning error"`
	Source string  `json:"source" enum:"console exception network browser frame worker"`
	Since  float64 `json:"since" range:"0 1e15" about:"A timestamp: entries from then on."`
	Text   string  `json:"text" about:"Entries that contain it."`
	Limit  int     `json:"limit" range:"1 100000" about:"The latest so many; by default as many as fit 12 kB."`
}

type networkArgs struct {
	tabArg
	URL       string `json:"url" about:"Requests whose URL contains it."`
	Failed    bool   `json:"failed" about:"Requests with an error, or a status from 400."`
	Limit     int    `json:"limit" range:"1 100000" about:"The latest so many; by default as many as fit 12 kB."`
	RequestID string `json:"requestId" about:"Give this one, with its headers and the body of its answer."`
	BodyChars int    `json:"bodyChars" range:"0 1000000" default:"4000"`
}

func evidenceTools() []tool {
	switching := func(change func(*call, *page.Tab) page.ConsoleState) action {
		return does(func(c *call, args tabArg) (any, error) {
			p, err := c.page(args.TabID)
			if err != nil {
				return nil, err
			}
			return change(c, p.Tab()), nil
		})
	}
	return []tool{
		{
			name: "screenshot", toolset: Browser, effect: looks, action: does(screenshot),
			about: "Take a picture of the viewport, the whole page or one element, scaled down to the limits. The scroll position is put back. To act, use snapshot.",
		},
		{
			name: "console-start", toolset: Browser, effect: looks, about: "Begin to collect a tab's console entries and uncaught errors, from frames and workers too, across navigations.",
			action: switching(func(c *call, t *page.Tab) page.ConsoleState { return t.SetCollecting(c.ctx, true) }),
		},
		{name: "console-logs", toolset: Browser, effect: looks, action: does(consoleLogs), about: "Give the entries that were collected since console-start, oldest first."},
		{
			name: "console-clear", toolset: Browser, effect: adds, about: "Drop the collected entries.",
			action: switching(func(c *call, t *page.Tab) page.ConsoleState { return t.ClearConsole(c.ctx) }),
		},
		{
			name: "console-stop", toolset: Browser, effect: looks, about: "Stop collecting. The entries can still be read.",
			action: switching(func(c *call, t *page.Tab) page.ConsoleState { return t.SetCollecting(c.ctx, false) }),
		},
		{name: "network-requests", toolset: Browser, effect: looks, action: does(networkRequests), about: "List a tab's latest requests, oldest first, or give one in full. Credentials are masked."},
	}
}

func screenshot(c *call, args screenshotArgs) (any, error) {
	if err := c.reachTab(args.neededTabArg); err != nil {
		return nil, err
	}
	a, err := c.aim(args.Target, tabArg(args.neededTabArg), args.timeoutArg)
	if err != nil {
		return nil, err
	}
	if args.FullPage && !a.query.IsEmpty() {
		return nil, invalid("give fullPage or a target, not both")
	}
	if a.query.IsEmpty() {
		a.query.Timeout = args.or(navigationTimeout)
	}
	// A picture of more than the viewport moves the page, which must not happen under a click.
	if args.FullPage || !a.query.IsEmpty() {
		release, err := a.TakeTurn(c.ctx)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	picture, err := a.Screenshot(c.ctx, page.Shot{
		Element: a.query, FullPage: args.FullPage, JPEG: args.Format == "jpeg", Quality: args.Quality, MaxPixels: args.MaxPixels, MaxBytes: args.MaxBytes,
	})
	if err != nil {
		return nil, err
	}
	result, err := jsonResult(map[string]any{
		"tabId": a.TabID(), "format": args.Format, "width": picture.Width, "height": picture.Height, "bytes": len(picture.Data), "scale": picture.Scale, "restored": picture.Restored,
	})
	if err == nil {
		result.Content = slices.Insert(result.Content, 0, mcp.Content(&mcp.ImageContent{Data: picture.Data, MIMEType: "image/" + args.Format}))
	}
	return result, err
}

// latest gives the end of a list: so many items or, for 0, as many as fit maxListBytes.
func latest[T any](list []T, limit int) (kept []T, omitted int) {
	from := max(0, len(list)-limit)
	if limit == 0 {
		for room := maxListBytes - 500; from > 0; from-- {
			encoded, _ := json.Marshal(list[from-1])
			if room -= len(encoded) + 1; room < 0 && from < len(list) {
				break
			}
		}
	}
	return append([]T{}, list[from:]...), from
}

func consoleLogs(c *call, args consoleLogsArgs) (any, error) {
	p, err := c.page(args.TabID)
	if err != nil {
		return nil, err
	}
	if args.Level == "warn" {
		args.Level = "warning"
	}
	var result struct {
		page.ConsoleState
		Entries []page.ConsoleEntry `json:"entries"`
		// Omitted counts the earlier entries that the limit left out.
		Omitted int    `json:"omitted"`
		Note    string `json:"note,omitempty"`
	}
	result.Entries, result.ConsoleState = p.Tab().Console(c.ctx, page.ConsoleFilter{
		Level: args.Level, Source: args.Source, Text: args.Text, Since: time.UnixMilli(int64(args.Since)),
	})
	result.Entries, result.Omitted = latest(result.Entries, args.Limit)
	if !result.Collecting && result.Stored == 0 {
		result.Note = "Nothing is being collected: call console-start, then make the page do it again."
	}
	return result, nil
}

func networkRequests(c *call, args networkArgs) (any, error) {
	p, err := c.page(args.TabID)
	if err != nil {
		return nil, err
	}
	if args.RequestID != "" {
		return p.Tab().RequestDetail(c.ctx, args.RequestID, args.BodyChars)
	}
	requests, evicted := p.Tab().Requests(c.ctx)
	requests, omitted := latest(slices.DeleteFunc(requests, func(r page.Request) bool {
		return !strings.Contains(r.URL, args.URL) || (args.Failed && !r.Failed())
	}), args.Limit)
	return map[string]any{"tabId": p.TabID(), "requests": requests, "omitted": omitted, "evicted": evicted}, nil
}
