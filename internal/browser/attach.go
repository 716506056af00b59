package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"

	"rote/internal/cdp"
	"rote/internal/fault"
)

const attachTimeout = 15 * time.Second

func attach(ctx context.Context, options Options, listener Listener) (Browser, error) {
	ctx, cancel := context.WithTimeout(ctx, attachTimeout)
	defer cancel()
	address := options.CDP
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" {
		return nil, fault.New(fault.InvalidArgument, "--cdp takes an address such as http://127.0.0.1:9222")
	}
	c, err := connect(ctx, endpoint, listener)
	if err != nil {
		// The path and query of a hosted browser's address often hold a token.
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		return nil, fault.New(fault.Disconnected,
			"cannot attach to a browser at %s: %v. Start it with --remote-debugging-port and a --user-data-dir of its own, or leave out --cdp",
			endpoint.Host, err)
	}
	c.conn.Watch(cdpbrowser.GetVersion.Method, options.silence())
	return c, nil
}

func connect(ctx context.Context, endpoint *url.URL, listener Listener) (*chrome, error) {
	socket := endpoint.String()
	if endpoint.Scheme != "ws" && endpoint.Scheme != "wss" {
		var err error
		if socket, err = discoverSocket(ctx, endpoint); err != nil {
			return nil, err
		}
	}
	transport, err := cdp.Dial(ctx, socket)
	if err != nil {
		return nil, err
	}
	c := newChrome(transport, listener)
	// Downloads go where the browser's owner wants them; Rote only hears of them.
	err = c.start(ctx, cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorDefault})
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func discoverSocket(ctx context.Context, endpoint *url.URL) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint.JoinPath("json", "version").String(), nil)
	if err != nil {
		return "", err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var version struct {
		Socket string `json:"webSocketDebuggerUrl"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&version) != nil || version.Socket == "" {
		return "", fmt.Errorf("what answers there (%s) is not a browser's debugging port", response.Status)
	}
	return version.Socket, nil
}
