package executor

import (
	"syscall"
	"testing"
	"time"

	"rote/internal/page"
)

func TestATestGetsAnotherBrowserForOneThatHasFrozen(t *testing.T) {
	options := browserOptions(t.TempDir())
	options.Silence = 3 * time.Second
	driver := page.NewDriver(options)
	defer driver.Close()
	if err := syscall.Kill(must(driver.Browser(t.Context()))(t).Info().PID, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	b := benchOn(t, driver)
	b.passes(b.job(list(tell("once"))))
	b.Expect("once")
}
