package browser

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/fetch"

	"rote/internal/cdp"
	"rote/internal/fault"
)

const (
	launchTimeout = 60 * time.Second
	// exitGrace is how long a browser may take to write its profile and end by itself.
	exitGrace = 3 * time.Second
)

var baseArgs = []string{
	"--remote-debugging-pipe",
	// Without these the browser calls out at every start.
	"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
	"--disable-default-apps", "--disable-component-extensions-with-background-pages", "--disable-breakpad",
	// No flag turns off its look for Google accounts and for components on demand. Chrome refuses to connect to port 9.
	"--gaia-url=http://127.0.0.1:9", "--component-updater=url-source=http://127.0.0.1:9",
	// These keep the browser's own questions from covering the page.
	"--no-default-browser-check", "--disable-search-engine-choice-screen", "--hide-crash-restore-bubble",
	"--password-store=basic", "--use-mock-keychain", "--disable-hang-monitor", "--disable-prompt-on-repost",
	"--disable-popup-blocking",
	// A run goes on at full speed in a background tab or behind another window.
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
	"--disable-ipc-flooding-protection",
	// A new page takes input before it has been painted.
	"--allow-pre-commit-input",
	// With less room for young objects, reading a large page often sets off a full garbage collection.
	"--js-flags=--min-semi-space-size=8",
	"--disable-field-trial-config", "--disable-back-forward-cache",
}

var disabledFeatures = []string{
	"PaintHolding",                         // drops input to a new page
	"RenderDocument",                       // makes a new frame for each same-site navigation, which is slow
	"DeferRendererTasksAfterInput",         // holds the page's timers back until the frame after each key
	"ProcessPerSiteUpToMainFrameThreshold", // lets one tab's dialog hold up the site's other tabs
	"Translate", "MediaRouter", "OptimizationHints", "AutofillServerCommunication",
	"WebUIReloadButton", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", // each costs a renderer at start
}

func commandLine(options Options, profileDir string) []string {
	args := append([]string{"--user-data-dir=" + profileDir}, baseArgs...)
	if options.Headless || !HasDisplay() {
		args = append(args, "--headless", "--window-size=1280,800", "--mute-audio")
		if runtime.GOOS == "linux" && !slices.ContainsFunc(options.Args, setsSize) {
			// Even with no one to see them, a window's tabs and toolbar are drawn anew for each page.
			args = append(args, "--start-fullscreen", "--screen-info={1280x720}")
		}
	}
	if !Sandboxed() {
		args = append(args, "--no-sandbox")
	}
	// Chrome heeds only the last --disable-features, so the user's are joined with Rote's.
	disabled := strings.Join(disabledFeatures, ",")
	if options.ForContexts {
		// A spare process serves one context, so each would start one in vain.
		disabled += ",SpareRendererForSitePerProcess"
	}
	for _, arg := range options.Args {
		if more, ok := strings.CutPrefix(arg, "--disable-features="); ok {
			disabled += "," + more
		} else {
			args = append(args, arg)
		}
	}
	return append(args, "--disable-features="+disabled, "about:blank")
}

func setsSize(arg string) bool {
	return strings.HasPrefix(arg, "--window-size=") || strings.HasPrefix(arg, "--screen-info=")
}

func launch(ctx context.Context, options Options, listener Listener) (Browser, error) {
	path, err := Find(options.Path)
	if err != nil {
		return nil, err
	}
	profile, err := takeProfile(options)
	if err != nil {
		return nil, err
	}
	proc, err := startProcess(path, commandLine(options, profile.dir))
	if err != nil {
		profile.release()
		return nil, fault.New(fault.Disconnected, "cannot start %s: %v. Run `rote doctor`", path, err)
	}
	c := newChrome(proc.transport, listener)
	c.spare = true
	if options.Allow != nil {
		// Each tab has a fence of its own, which also tells of what it stops. This one is for what belongs to no tab.
		Fence(c.conn.Root(), options.Allow, func(fetch.EventRequestPaused) {})
	}
	c.info = Info{PID: proc.cmd.Process.Pid, Notice: profile.notice}
	c.release = func() {
		if profile.kept {
			// An orderly end writes the cookies out.
			cdp.Send(c.conn.Root(), cdpbrowser.Close, cdp.Empty{})
			select {
			case <-proc.exited:
			case <-time.After(exitGrace):
			}
		}
		proc.kill()
		c.conn.Close()
		profile.release()
	}
	if err := c.awaitLaunch(ctx, profile.downloads()); err != nil {
		c.Close()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, launchFault(path, err, proc.stderr.String())
	}
	c.conn.Watch(cdpbrowser.GetVersion.Method, options.silence())
	return c, nil
}

func (c *chrome) awaitLaunch(ctx context.Context, downloads string) error {
	ctx, cancel := context.WithTimeout(ctx, launchTimeout)
	defer cancel()
	err := c.start(ctx, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllowAndName, DownloadPath: downloads,
	})
	if err != nil {
		return err
	}
	select {
	case <-c.firstTab:
		return nil
	case <-c.Done():
		return cdp.ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
}

// SandboxCure says what to do about a browser that cannot set up its sandbox.
const SandboxCure = "Install your distribution's sandbox helper (on Debian: sudo apt-get install chromium-sandbox) " +
	"or allow user namespaces; in a container that only visits pages you trust, pass --browser-arg=--no-sandbox"

func launchFault(path string, cause error, stderr string) error {
	what := "ended as it started"
	if errors.Is(cause, context.DeadlineExceeded) {
		what = "did not answer within " + launchTimeout.String()
	}
	cure := "Run `rote doctor`, or name another browser with --browser"
	switch lower := strings.ToLower(stderr); {
	case strings.Contains(lower, "sandbox"):
		cure = SandboxCure
	case strings.Contains(lower, "x server"), strings.Contains(lower, "$display"), strings.Contains(lower, "wayland"):
		cure = "It found no display: pass --headless"
	case strings.Contains(lower, "singleton"), strings.Contains(lower, "existing browser session"):
		cure = "Close the browser that has this profile open, or pass --isolated"
	}
	if stderr = strings.TrimSpace(stderr); stderr != "" {
		what += ". It said:\n" + stderr + "\n"
	} else {
		what += ". "
	}
	return fault.New(fault.Disconnected, "the browser %s %s%s", path, what, cure)
}

// process is a browser's process, tied to the life of this one.
type process struct {
	cmd       *exec.Cmd
	transport cdp.Transport
	// stderr may be read after exited is closed.
	stderr tail
	exited chan struct{}
}

func startProcess(path string, args []string) (*process, error) {
	childIn, toChild, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	fromChild, childOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, toChild.Close())
	}
	defer childOut.Close()

	p := &process{cmd: exec.Command(path, args...), transport: cdp.Pipe(fromChild, toChild), exited: make(chan struct{})}
	p.cmd.Stderr = &p.stderr
	// The browser's helpers share its stderr, and may hold it open after it has gone.
	p.cmd.WaitDelay = 100 * time.Millisecond
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the parent thread ends, so this thread must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		endHelpers, err := startTied(p.cmd, childIn, childOut)
		started <- err
		if err == nil {
			_ = p.cmd.Wait()
			endHelpers()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, errors.Join(err, p.transport.Close())
	}
	return p, nil
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}

// tail keeps the end of what is written to it.
type tail struct{ data []byte }

func (t *tail) Write(more []byte) (int, error) {
	const keep = 1500
	t.data = append(t.data, more...)
	t.data = t.data[max(0, len(t.data)-keep):]
	return len(more), nil
}

func (t *tail) String() string { return strings.ToValidUTF8(string(t.data), "") }
