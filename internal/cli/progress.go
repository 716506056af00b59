package cli

import (
	"fmt"
	"strings"
	"time"

	"rote/internal/jobs"
)

const (
	narrowestBar = 8
	widestBar    = 30
)

// progressWords says where a run stands, in parts of which the first matters most.
func progressWords(p jobs.Progress, troubled int, spent time.Duration) []string {
	if p.TotalRows == 1 {
		return []string{fmt.Sprintf("Step %d", max(p.Step, 1))}
	}
	words := []string{fmt.Sprintf("Row %d of %d", min(p.EndedRows+1, p.TotalRows), p.TotalRows)}
	if played := p.EndedRows - p.PassedRows; played > 0 {
		words = append(words, roughly(spent/time.Duration(played)*time.Duration(p.TotalRows-p.EndedRows))+" left")
	}
	if troubled > 0 {
		words = append(words, fmt.Sprintf("%d not done", troubled))
	}
	return words
}

// roughly rounds up, and gives no more digits than an estimate deserves.
func roughly(d time.Duration) string {
	seconds := int(d/time.Second) + 1
	switch minutes := (seconds + 59) / 60; {
	case seconds < 60:
		return fmt.Sprintf("%ds", seconds)
	case seconds < 600:
		return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
	case minutes < 60:
		return fmt.Sprintf("%dm", minutes)
	default:
		return fmt.Sprintf("%dh %02dm", minutes/60, minutes%60)
	}
}

// progressLine fits into so many columns. The bar is the first thing to go, then the words from the last on.
func progressLine(p jobs.Progress, words []string, room int) string {
	text := strings.Join(words, ", ")
	if width := min(room-len(text)-len(" "), widestBar); width >= narrowestBar && p.TotalRows > 1 {
		full := width * p.EndedRows / p.TotalRows
		return strings.Repeat("█", full) + strings.Repeat("░", width-full) + " " + text
	}
	if len(text) > room && len(words) > 1 {
		return progressLine(jobs.Progress{}, words[:len(words)-1], room)
	}
	return text[:min(len(text), room)]
}
