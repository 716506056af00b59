package cli

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"
)

// TestInATerminal runs scripts that have these commands too:
//
//	agent NAME JSON                call a tool of a `rote mcp` that stays
//	start COLUMNS PROGRAM ARG...   start a program in a terminal of that width
//	expect PATTERN                 wait for more output that matches, and put its first group in $MATCH
//	enter TEXT                     type a line
//	press ctrl+c|ctrl+d
//	ended N                        wait for that exit status, and print what is left on the screen
func TestInATerminal(t *testing.T) {
	params := scriptsIn(t, "testdata/terminal")
	params.Cmds["start"], params.Cmds["agent"] = start, agent
	testscript.Run(t, params)
}

// console is the user's side of a pseudo-terminal.
type console struct {
	file    *os.File
	program *exec.Cmd
	width   int
	output  []byte
	// matched is how much of the output has been waited for.
	matched int
}

func start(ts *testscript.TestScript, _ bool, args []string) {
	c := &console{width: number(ts, args[0]), program: stageOf(ts).command(ts, args[1:]...)}
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	ts.Check(err)
	c.file = os.NewFile(uintptr(fd), "terminal")
	ts.Defer(func() { _ = c.file.Close() })
	ts.Check(unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	ts.Check(unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: uint16(c.width)}))
	index, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	ts.Check(err)
	inner, err := os.OpenFile(fmt.Sprint("/dev/pts/", index), os.O_RDWR|unix.O_NOCTTY, 0)
	ts.Check(err)
	defer inner.Close()
	c.program.Stdin, c.program.Stdout, c.program.Stderr = inner, inner, inner
	c.program.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	ts.Check(c.program.Start())

	typing := func(keys func(string) string) func(*testscript.TestScript, bool, []string) {
		return func(ts *testscript.TestScript, _ bool, args []string) {
			_, err := c.file.WriteString(keys(args[0]))
			ts.Check(err)
		}
	}
	ts.SetCmd("enter", typing(func(line string) string { return line + "\n" }))
	ts.SetCmd("press", typing(func(key string) string { return map[string]string{"ctrl+c": "\x03", "ctrl+d": "\x04"}[key] }))
	ts.SetCmd("expect", c.expect)
	ts.SetCmd("ended", c.ended)
}

// read reports false when the program has closed the terminal.
func (c *console) read(ts *testscript.TestScript, deadline time.Time) bool {
	ts.Check(c.file.SetReadDeadline(deadline))
	buffer := make([]byte, 4096)
	n, err := c.file.Read(buffer)
	c.output = append(c.output, buffer[:n]...)
	if os.IsTimeout(err) {
		ts.Fatalf("time ran out, with this on the screen:\n%s", c.screen())
	}
	return err == nil
}

func (c *console) expect(ts *testscript.TestScript, _ bool, args []string) {
	pattern, deadline := regexp.MustCompile(args[0]), time.Now().Add(time.Minute)
	for {
		rest := c.output[c.matched:]
		if at := pattern.FindSubmatchIndex(rest); at != nil {
			ts.Setenv("MATCH", string(pattern.Expand(nil, []byte("$1"), rest, at)))
			c.matched += at[1]
			return
		}
		if !c.read(ts, deadline) {
			ts.Fatalf("the program ended, with this on the screen:\n%s", c.screen())
		}
	}
}

func (c *console) ended(ts *testscript.TestScript, _ bool, args []string) {
	for deadline, more := time.Now().Add(time.Minute), true; more; {
		more = c.read(ts, deadline)
	}
	fmt.Fprint(ts.Stdout(), c.screen())
	expectStatus(ts, c.program.Wait(), args[0])
}

// screen plays the output as a terminal would: a line wraps at its edge, and a carriage return draws over it.
func (c *console) screen() string {
	var shown strings.Builder
	line, column := []rune{}, 0
	endLine := func() {
		shown.WriteString(strings.TrimRight(string(line), " ") + "\n")
		line, column = nil, 0
	}
	for rest := c.output; len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		rest = rest[size:]
		switch r {
		case '\r':
			column = 0
		case '\n':
			endLine()
		default:
			if column == c.width {
				endLine()
			}
			if column == len(line) {
				line = append(line, ' ')
			}
			line[column] = r
			column++
		}
	}
	return shown.String() + strings.TrimRight(string(line), " ")
}
