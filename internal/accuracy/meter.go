package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/browser"
	"rote/internal/cdp"
	"rote/internal/gen/bundle"
	"rote/internal/testsite"
)

const (
	pageTimeout = 2 * time.Minute
	// readAttempts is how often a page is read before it counts as one that never holds still.
	readAttempts = 5
)

type nodeID = proto.BackendNodeID

// axNode is the part of a node of Chrome's tree that is compared.
type axNode struct {
	Ignored          bool    `json:"ignored"`
	Role             axValue `json:"role"`
	Name             axValue `json:"name"`
	BackendDOMNodeID nodeID  `json:"backendDOMNodeId"`
}

type axValue struct {
	Value string `json:"value"`
}

type axTree struct {
	Nodes []axNode `json:"nodes"`
}

var getTree = proto.Command[cdp.Empty, axTree]{Method: accessibility.CommandGetFullAXTree}

// meter is a headless browser, and the script that reads pages in it.
type meter struct {
	browser      browser.Browser
	home, script string
	quiet        time.Duration
}

// deaf is a listener with no interest in popups and downloads.
type deaf struct{}

func (deaf) TabOpened(_, _ browser.TabID, _ *cdp.Session) {}
func (deaf) TabClosed(browser.TabID)                      {}
func (deaf) DownloadBegan(string, *browser.Download)      {}

// bundleScript renames the properties that the runtime's bundle renames. ts/page/unmask.ts says why.
func bundleScript(root string) ([]byte, error) {
	list, err := os.ReadFile(filepath.Join(root, "ts", "page", "masked.json"))
	if err != nil {
		return nil, err
	}
	var masked []string
	if err := json.Unmarshal(list, &masked); err != nil {
		return nil, err
	}
	return bundle.ForPage(filepath.Join(root, "ts", "accuracy", "main.ts"), masked...)
}

// newMeter bundles the script from the repository at root, and launches the browser.
func newMeter(ctx context.Context, root string, quiet time.Duration) (*meter, error) {
	script, err := bundleScript(root)
	if err != nil {
		return nil, fmt.Errorf("cannot bundle the script (is this the root of the repository?): %w", err)
	}
	home, err := os.MkdirTemp("", "rote-accuracy-")
	if err != nil {
		return nil, err
	}
	args := append([]string{"--window-size=1400,1000"}, testsite.BrowserArgs...)
	b, err := browser.Open(ctx, browser.Options{Home: home, Headless: true, Isolated: true, Args: args}, deaf{})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(home))
	}
	return &meter{browser: b, home: home, script: string(script), quiet: quiet}, nil
}

func (m *meter) close() {
	m.browser.Close()
	_ = os.RemoveAll(m.home)
}

// measureFolder serves a folder, and measures each .html file at its top.
func (m *meter) measureFolder(ctx context.Context, folder string) (result, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return result{}, err
	}
	server := httptest.NewServer(http.FileServer(http.Dir(folder)))
	defer server.Close()
	all := result{title: filepath.Base(folder)}
	for _, entry := range entries {
		if entry.IsDir() || filepath.Ext(entry.Name()) != ".html" {
			continue
		}
		name := filepath.Join(all.title, entry.Name())
		tree, readings, err := m.readPage(ctx, server.URL+"/"+url.PathEscape(entry.Name()))
		if err != nil {
			return result{}, fmt.Errorf("%s: %w", name, err)
		}
		all.add(compare(name, tree, readings))
	}
	if all.pages == 0 {
		return result{}, fmt.Errorf("%s holds no .html file", folder)
	}
	return all, nil
}

// readPage gives both views of a page, in the same state.
func (m *meter) readPage(ctx context.Context, address string) ([]axNode, map[nodeID]reading, error) {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	tab, err := m.browser.NewTab(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = m.browser.CloseTab(ctx, tab) }()
	w, err := m.open(ctx, tab, address)
	if err != nil {
		return nil, nil, err
	}
	for range readAttempts {
		if err := w.call(ctx, nil, "settle", m.quiet.Milliseconds()); err != nil {
			return nil, nil, err
		}
		tree, readings, err := w.snapshot(ctx)
		if !errors.Is(err, errChanging) {
			return tree, readings, err
		}
	}
	return nil, nil, errChanging
}

// open loads a page, and puts the script into an isolated world of it.
func (m *meter) open(ctx context.Context, tab browser.TabID, address string) (world, error) {
	session, err := m.browser.Attach(ctx, tab)
	if err != nil {
		return world{}, err
	}
	loaded, err := cdp.Call(ctx, session, page.Navigate, page.NavigateParams{URL: address})
	if err != nil {
		return world{}, err
	}
	if loaded.ErrorText != "" {
		return world{}, errors.New(loaded.ErrorText)
	}
	made, err := cdp.Call(ctx, session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: loaded.FrameID})
	if err != nil {
		return world{}, err
	}
	w := world{session, made.ExecutionContextID}
	ran, err := cdp.Call(ctx, session, runtime.Evaluate, runtime.EvaluateParams{Expression: m.script, ContextID: w.id})
	if err != nil {
		return world{}, err
	}
	return w, thrown(ran.ExceptionDetails)
}

// world is the context in which ts/accuracy/main.ts runs.
type world struct {
	session *cdp.Session
	id      runtime.ExecutionContextID
}

var errChanging = errors.New("the page keeps changing while it is read")

// snapshot takes Chrome's tree between two readings by Rote, which must be the same.
func (w world) snapshot(ctx context.Context) ([]axNode, map[nodeID]reading, error) {
	var before, after []reading
	if err := w.call(ctx, &before, "readings"); err != nil {
		return nil, nil, err
	}
	ids, err := w.nodeIDs(ctx)
	if err != nil {
		return nil, nil, err
	}
	tree, err := cdp.Call(ctx, w.session, getTree, cdp.Empty{})
	if err != nil {
		return nil, nil, err
	}
	if err := w.call(ctx, &after, "readings"); err != nil {
		return nil, nil, err
	}
	same := func(a, b reading) bool { return a.Tag == b.Tag && a.Role == b.Role && a.Name == b.Name }
	if len(ids) != len(before) || !slices.EqualFunc(before, after, same) {
		return nil, nil, errChanging
	}
	readings := make(map[nodeID]reading, len(ids))
	for i, id := range ids {
		readings[id] = before[i]
	}
	return tree.Nodes, readings, nil
}

// nodeIDs gives Chrome's id of each element. Deep serialization tells them all in one call, and leaves no mark on
// the page.
func (w world) nodeIDs(ctx context.Context) ([]nodeID, error) {
	list, err := w.invoke(ctx, "elements", runtime.CallFunctionOnParams{
		SerializationOptions: &runtime.SerializationOptions{Serialization: "deep", MaxDepth: new(int64(1))},
	})
	if err != nil {
		return nil, err
	}
	var nodes []struct {
		Value struct{ BackendNodeID nodeID }
	}
	if err := json.Unmarshal(list.DeepSerializedValue.Value, &nodes); err != nil {
		return nil, err
	}
	ids := make([]nodeID, len(nodes))
	for i, node := range nodes {
		if ids[i] = node.Value.BackendNodeID; ids[i] == 0 {
			return nil, errors.New("the browser gave an element without its id")
		}
	}
	return ids, nil
}

// call runs a function of the script, and decodes its result into value unless that is nil.
func (w world) call(ctx context.Context, value any, function string, args ...any) error {
	params := runtime.CallFunctionOnParams{ReturnByValue: new(true), AwaitPromise: new(true)}
	for _, arg := range args {
		encoded, err := json.Marshal(arg)
		if err != nil {
			return err
		}
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: encoded})
	}
	answer, err := w.invoke(ctx, function, params)
	if err != nil || value == nil {
		return err
	}
	return json.Unmarshal(answer.Value, value)
}

func (w world) invoke(ctx context.Context, function string, params runtime.CallFunctionOnParams) (*runtime.RemoteObject, error) {
	params.FunctionDeclaration, params.ExecutionContextID = "accuracy."+function, w.id
	answer, err := cdp.Call(ctx, w.session, runtime.CallFunctionOn, params)
	if err != nil {
		return nil, err
	}
	return answer.Result, thrown(answer.ExceptionDetails)
}

func thrown(details *runtime.ExceptionDetails) error {
	switch {
	case details == nil:
		return nil
	case details.Exception != nil:
		return fmt.Errorf("the script failed: %s", details.Exception.Description)
	default:
		return fmt.Errorf("the script failed: %s", details.Text)
	}
}
