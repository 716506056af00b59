package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"rote/internal/jobs"
	"rote/internal/player"
)

// logEvery is how often progress is written where no bar can be drawn.
const logEvery = 10 * time.Second

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// screen shares the terminal between the progress bar, the lines about rows, and questions.
type screen struct {
	mu  sync.Mutex
	bar *progressbar.ProgressBar
	// began is moved on by the time that questions waited, which says nothing of the time left.
	began, logged, heldAt time.Time
	// queued holds the lines that came while a question was on the screen.
	queued []string
}

func (s *screen) showProgress(p jobs.Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.began.IsZero() {
		s.began, s.logged = time.Now(), time.Now()
	}
	words := fmt.Sprintf("Row %d of %d", max(p.Row, 1), p.TotalRows)
	if p.TotalRows == 1 {
		words = fmt.Sprintf("Step %d", max(p.Step, 1))
	}
	if p.EndedRows > 0 {
		left := time.Since(s.began) / time.Duration(p.EndedRows) * time.Duration(p.TotalRows-p.EndedRows)
		words += fmt.Sprintf(", %s left", left.Truncate(time.Second)+time.Second)
	}
	if !isTerminal(os.Stderr) {
		if time.Since(s.logged) >= logEvery {
			s.logged = time.Now()
			fmt.Fprintln(os.Stderr, words)
		}
		return
	}
	if s.bar == nil {
		s.bar = progressbar.NewOptions(p.TotalRows, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(30),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false), progressbar.OptionShowDescriptionAtLineEnd(),
			progressbar.OptionClearOnFinish())
	}
	_ = s.bar.Set(p.EndedRows)
	s.bar.Describe(words)
}

func (s *screen) showRow(result player.Result) {
	if lines := rowLines(result); lines != "" {
		s.say(os.Stdout, lines)
	}
}

func (s *screen) say(to io.Writer, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.heldAt.IsZero() {
		s.queued = append(s.queued, text)
		return
	}
	s.clear()
	fmt.Fprintln(to, printable(text))
}

func (s *screen) clear() {
	if s.bar != nil {
		_ = s.bar.Clear()
	}
}

// hold leaves the terminal to a question, until resume.
func (s *screen) hold() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear()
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

func (s *screen) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear()
	s.bar = nil
}
