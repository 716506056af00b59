package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"rote/internal/jobs"
)

// logEvery is how often progress is written where no bar can be drawn.
const logEvery = 10 * time.Second

// screen shares the terminal between the progress bar, the lines about rows, and questions.
type screen struct {
	hasBar bool

	mu sync.Mutex
	// bar is the line that is on show, if there is one.
	bar string
	// began is moved on by the time that questions waited, which says nothing of the time left.
	began, logged, heldAt time.Time
	// queued holds the lines that came while a question was on the screen.
	queued []string
}

func newScreen(printsRows bool) *screen {
	// The program at the other end of a pipe may print our lines at any moment, into the middle of a bar.
	return &screen{hasBar: isTerminal(os.Stderr) && (!printsRows || !isOfType(os.Stdout, fs.ModeNamedPipe))}
}

func (s *screen) showProgress(p jobs.Progress, troubled int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.began.IsZero() {
		s.began, s.logged = time.Now(), time.Now()
	}
	words := progressWords(p, troubled, time.Since(s.began))
	switch {
	case s.hasBar:
		s.draw(progressLine(p, words, barRoom()))
	case time.Since(s.logged) >= logEvery:
		s.logged = time.Now()
		fmt.Fprintln(os.Stderr, strings.Join(words, ", "))
	}
}

// barRoom leaves space for the "^C" that a terminal echoes, as a line that has wrapped cannot be drawn over.
func barRoom() int { return max(columns(os.Stderr)-3, 1) }

// draw uses no escape sequences, which a Windows console obeys only when asked to.
func (s *screen) draw(bar string) {
	if bar == s.bar {
		return
	}
	room := barRoom()
	if utf8.RuneCountInString(bar) > room {
		bar = "" // The terminal has been narrowed since this was made.
	}
	blanks := strings.Repeat(" ", min(utf8.RuneCountInString(s.bar), room)+len("^C"))
	fmt.Fprint(os.Stderr, "\r"+blanks+"\r"+bar)
	s.bar = bar
}

// say prints whole lines above the bar. While a question is open, they wait.
func (s *screen) say(to io.Writer, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.heldAt.IsZero() {
		s.queued = append(s.queued, text)
		return
	}
	bar := s.bar
	s.draw("")
	fmt.Fprintln(to, printable(text))
	s.draw(bar)
}

// hold leaves the terminal to a question, until resume.
func (s *screen) hold() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draw("")
	s.heldAt = time.Now()
}

func (s *screen) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.began.IsZero() {
		s.began = s.began.Add(time.Since(s.heldAt))
	}
	for _, text := range s.queued {
		fmt.Fprintln(os.Stdout, printable(text))
	}
	s.heldAt, s.queued = time.Time{}, nil
}

func (s *screen) removeBar() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draw("")
}
