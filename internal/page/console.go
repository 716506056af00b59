package page

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/snip"
)

const (
	// MaxConsoleEntries bounds the entries that a tab keeps.
	MaxConsoleEntries = 1000
	maxEntryChars     = 2000
	maxStackFrames    = 10
)

// ConsoleEntry is a line of a tab's console.
type ConsoleEntry struct {
	// Level is debug, log, info, warning or error.
	Level string `json:"level"`
	// Source is console, exception, network or browser.
	Source string `json:"source"`
	Text   string `json:"text"`
	// Timestamp counts milliseconds since 1970.
	Timestamp int64  `json:"timestamp"`
	Stack     string `json:"stack,omitempty"`
	URL       string `json:"url,omitempty"`
	// From is "frame" or "worker" for an entry that is not the top page's.
	From string `json:"from,omitempty"`
}

// console is guarded by its tab's lock.
type console struct {
	collecting bool
	entries    ring[ConsoleEntry]
	// thrown holds the latest uncaught errors, whether collecting or not.
	thrown ring[ConsoleEntry]
}

func newConsole() console {
	return console{entries: ring[ConsoleEntry]{most: MaxConsoleEntries}, thrown: ring[ConsoleEntry]{most: maxListed}}
}

// watchConsole does not wake the tab's waiters, since a page may log without pause.
func (t *Tab) watchConsole(s *cdp.Session, isWorker bool) {
	add := func(entry ConsoleEntry, at runtime.Timestamp, world runtime.ExecutionContextID) {
		t.mu.Lock()
		defer t.mu.Unlock()
		entry.Text, entry.Timestamp, entry.URL = snip.To(entry.Text, maxEntryChars), int64(at), snip.To(entry.URL, 300)
		if top := t.main; isWorker {
			entry.From = "worker"
		} else if s != t.session || (world != 0 && top != nil && top.pageWorld != nil && top.pageWorld.id != world) {
			entry.From = "frame"
		}
		if entry.Source == "exception" {
			t.console.thrown.add(entry)
		}
		if t.console.collecting {
			t.console.entries.add(entry)
		}
	}
	cdp.OnPart(s, runtime.ConsoleAPICalled.Method, func(raw json.RawMessage) {
		var e runtime.EventConsoleAPICalled
		if !read(t, func() bool { return t.console.collecting }) || json.Unmarshal(raw, &e) != nil || e.Type == "endGroup" || e.Type == "clear" {
			return
		}
		entry := ConsoleEntry{Level: levelOf(string(e.Type)), Source: "console", Text: formatArgs(e.Args)}
		if entry.Level == "error" || e.Type == "trace" {
			entry.Stack = stackOf(e.StackTrace)
		}
		add(entry, e.Timestamp, e.ExecutionContextID)
	})
	cdp.On(s, runtime.ExceptionThrown, func(e runtime.EventExceptionThrown) {
		details := e.ExceptionDetails
		if details == nil {
			return
		}
		text := details.Text
		if details.Exception != nil {
			thrown, _, _ := strings.Cut(describeValue(details.Exception), "\n    at ")
			if !strings.Contains(text, thrown) {
				text += " " + thrown
			}
		}
		stack := stackOf(details.StackTrace)
		if details.Exception != nil {
			if at := strings.Index(details.Exception.Description, "\n    at "); at >= 0 {
				stack = snip.To(strings.ReplaceAll(details.Exception.Description[at+1:], "    at ", "at "), maxEntryChars)
			}
		}
		add(ConsoleEntry{Level: "error", Source: "exception", Text: text, Stack: stack, URL: details.URL}, e.Timestamp, details.ExecutionContextID)
	})
	cdp.On(s, cdplog.EntryAdded, func(e cdplog.EventEntryAdded) {
		// A worker's own session tells of its entries.
		if e.Entry == nil || e.Entry.Source == "worker" {
			return
		}
		// Chrome's tips on autofill are not the page's doing.
		if e.Entry.Source == "recommendation" {
			return
		}
		entry := ConsoleEntry{Level: levelOf(string(e.Entry.Level)), Source: "browser", Text: e.Entry.Text, URL: e.Entry.URL}
		if e.Entry.Source == "network" {
			entry.Source = "network"
		}
		add(entry, e.Entry.Timestamp, 0)
	})
	cdp.Send(s, cdplog.Enable, cdp.Empty{})
}

func levelOf(kind string) string {
	switch kind {
	case "debug", "info", "warning", "error":
		return kind
	case "verbose":
		return "debug"
	case "assert":
		return "error"
	}
	return "log"
}

func stackOf(trace *runtime.StackTrace) string {
	if trace == nil {
		return ""
	}
	var lines []string
	for _, call := range trace.CallFrames[:min(len(trace.CallFrames), maxStackFrames)] {
		lines = append(lines, fmt.Sprintf("at %s (%s:%d:%d)", snip.To(cmp.Or(call.FunctionName, "<anonymous>"), 80), PlainURL(call.URL), call.LineNumber+1, call.ColumnNumber+1))
	}
	return strings.Join(lines, "\n")
}

var placeholder = regexp.MustCompile(`%[sdifoOc%]`)

// formatArgs words the arguments of a console call as the browser's console does.
func formatArgs(args []*runtime.RemoteObject) string {
	var parts []string
	if len(args) > 1 && args[0].Type == "string" {
		format := snip.To(describeValue(args[0]), maxEntryChars)
		args = args[1:]
		parts = append(parts, placeholder.ReplaceAllStringFunc(format, func(mark string) string {
			if mark == "%%" || len(args) == 0 {
				return strings.Replace(mark, "%%", "%", 1)
			}
			value := describeValue(args[0])
			if args = args[1:]; mark == "%c" {
				return ""
			}
			return value
		}))
	}
	for _, arg := range args {
		parts = append(parts, describeValue(arg))
	}
	return strings.Join(parts, " ")
}

func describeValue(value *runtime.RemoteObject) string {
	var text string
	switch preview := value.Preview; {
	case value.Type == "string" && json.Unmarshal(value.Value, &text) == nil:
		return text
	case preview != nil && (value.Subtype == "" || value.Subtype == "array"):
		var parts []string
		for _, property := range preview.Properties {
			if value.Subtype == "" {
				parts = append(parts, property.Name+": "+property.Value)
			} else {
				parts = append(parts, property.Value)
			}
		}
		if preview.Overflow {
			parts = append(parts, "…")
		}
		if value.Subtype == "" {
			return "{" + strings.Join(parts, ", ") + "}"
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return cmp.Or(value.Description, string(value.Value), string(value.Type))
}

// ConsoleState says how a tab's console stands.
type ConsoleState struct {
	TabID      TabID `json:"tabId"`
	Collecting bool  `json:"collecting"`
	// Stored counts the entries that are kept, and Evicted those that newer ones have pushed out.
	Stored  int `json:"stored"`
	Evicted int `json:"evicted"`
}

func (t *Tab) consoleState() ConsoleState {
	return ConsoleState{t.ID, t.console.collecting, len(t.console.entries.items), t.console.entries.evicted}
}

// flush waits, not for long, until what the page has already logged has arrived.
func (t *Tab) flush(ctx context.Context) {
	if t.failure() != nil || t.openDialog() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, framePatience)
	defer cancel()
	_, _ = cdp.Call(ctx, t.session, runtime.GetIsolateID, cdp.Empty{})
}

// SetCollecting starts or stops the collection of console entries. What has been collected stays.
func (t *Tab) SetCollecting(ctx context.Context, on bool) ConsoleState {
	t.flush(ctx)
	return read(t, func() ConsoleState {
		t.console.collecting = on
		return t.consoleState()
	})
}

// ClearConsole drops the entries that have been collected.
func (t *Tab) ClearConsole(ctx context.Context) ConsoleState {
	t.flush(ctx)
	return read(t, func() ConsoleState {
		t.console.entries.clear()
		return t.consoleState()
	})
}

// ConsoleFilter picks entries. An empty field takes any.
type ConsoleFilter struct {
	Level, Source, Text string
	Since               time.Time
}

// Console gives the entries that pass a filter, oldest first.
func (t *Tab) Console(ctx context.Context, filter ConsoleFilter) ([]ConsoleEntry, ConsoleState) {
	t.flush(ctx)
	t.mu.Lock()
	entries, state := slices.Clone(t.console.entries.items), t.consoleState()
	t.mu.Unlock()
	for i, e := range entries {
		entries[i].Text, entries[i].Stack, entries[i].URL = t.secrets.hide(e.Text), t.secrets.hide(e.Stack), t.secrets.hideURL(e.URL)
	}
	return slices.DeleteFunc(entries, func(e ConsoleEntry) bool {
		return cmp.Or(filter.Level, e.Level) != e.Level || (cmp.Or(filter.Source, e.Source) != e.Source && filter.Source != e.From) ||
			e.Timestamp < filter.Since.UnixMilli() || !strings.Contains(strings.ToLower(e.Text), strings.ToLower(filter.Text))
	}), state
}
