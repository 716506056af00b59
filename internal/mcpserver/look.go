package mcpserver

import (
	"strings"
	"time"

	"rote/internal/bridge"
	"rote/internal/fault"
)

// maxDescriptionBytes bounds the description that find_elements takes.
const maxDescriptionBytes = 500

type pageSnapshotArgs struct {
	tabArg
	MaxElements int `json:"maxElements" default:"80" range:"0 50000"`
	TextChars   int `json:"textChars" default:"2000" range:"0 1000000"`
}

type findElementsArgs struct {
	Description string `json:"description" need:"yes" about:"A few plain words, such as \"email field\" or \"Edit button for Ana\"."`
	tabArg
	Max int `json:"max" default:"5" range:"1 100"`
}

// lookTools are the tools by which a macro's author looks at the browser.
func lookTools() []tool {
	return []tool{
		{
			name: "open_tab", toolset: Macros, effect: moves, hasTwin: true, action: does(openTab),
			about: "Open a URL in a new tab, which becomes the active one, and give its tabId.",
		},
		{
			name: "page_snapshot", toolset: Macros, effect: looks, hasTwin: true, action: does(pageSnapshot),
			about: "Give a page's title, URL, text and usable elements, in frames too. Each element has locators for a step's target that match it alone.",
		},
		{
			name: "find_elements", toolset: Macros, effect: looks, action: does(findElements),
			about: "Find the elements that fit a description, best first, each with a score and with locators for a step's target.",
		},
		{
			name: "connection_status", toolset: Macros, effect: reads, action: does(connectionStatus),
			about: "Say whether a browser can be launched or reached and, if not, what to do. It opens no window.",
		},
	}
}

func milliseconds(count int) time.Duration { return time.Duration(count) * time.Millisecond }

func pageSnapshot(c *call, args pageSnapshotArgs) (any, error) {
	p, err := c.page(args.TabID)
	if err != nil {
		return nil, err
	}
	return p.Survey(c.ctx, args.MaxElements, args.TextChars)
}

func findElements(c *call, args findElementsArgs) (any, error) {
	if strings.TrimSpace(args.Description) == "" {
		return nil, invalid(`the description is empty; give a few words, such as "email field"`)
	}
	if len(args.Description) > maxDescriptionBytes {
		return nil, fault.New(fault.LimitExceeded, "the description is longer than the limit of %d bytes; give a few words", maxDescriptionBytes)
	}
	p, err := c.page(args.TabID)
	if err != nil {
		return nil, err
	}
	matches, err := p.Find(c.ctx, args.Description, args.Max)
	return map[string]any{"tabId": p.TabID(), "elements": matches}, err
}

func connectionStatus(c *call, _ struct{}) (any, error) {
	status := struct {
		Connected bool   `json:"connected"`
		Browser   string `json:"browser,omitempty"`
		Running   bool   `json:"running"`
		Version   string `json:"version"`
		Message   string `json:"message,omitempty"`
		// Extension is the build of the extension that is linked.
		Extension string `json:"extension,omitempty"`
	}{Version: c.Version}
	var err error
	status.Browser, err = c.Driver.Probe(c.ctx)
	status.Connected, status.Running, status.Message = err == nil, c.Driver.Running() != nil, c.Driver.Notice()
	if err != nil {
		status.Message = err.Error()
	} else if c.Driver.Extension() != nil {
		status.Extension = bridge.Build()
	}
	return status, nil
}
