package report

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html/template"
	"os"
	"slices"

	"rote/internal/suite"
)

const (
	// MaxEmbeddedBytes bounds the pictures and videos in one HTML report.
	MaxEmbeddedBytes = 48 << 20
	// passedShare divides that for the tries that passed, so that a large green run opens quickly.
	passedShare = 4
	// MaxLogLines bounds the lines of one console or network log in it.
	MaxLogLines = 200
)

// shownTypes are those that a browser shows without running anything.
var shownTypes = []string{"image/png", "image/jpeg", "image/webp", "video/mp4", "video/webm"}

// media knows which files go into the page.
type media struct {
	chosen  map[string]bool
	leftOut int
}

// chooseMedia spends the room on what a reader needs most: each failure's picture, then all else of the tries that
// failed, then the last picture of those that passed, their other pictures, and their videos.
func chooseMedia(tests []testView, room int64) *media {
	var ranked [5][]suite.Artifact
	for _, test := range tests {
		for _, try := range append([]suite.Execution{test.Execution}, test.Earlier...) {
			var last string
			for _, moment := range try.Timeline {
				last = cmp.Or(moment.Screenshot, last)
			}
			for _, artifact := range try.Artifacts {
				rank := 3
				switch {
				case artifact.Kind == "download" || !slices.Contains(shownTypes, artifact.MimeType):
					continue
				case artifact.Kind == "failure":
					rank = 0
				case try.Status != suite.Passed:
					rank = 1
				case artifact.Name == last:
					rank = 2
				case artifact.Kind == "video":
					rank = 4
				}
				ranked[rank] = append(ranked[rank], artifact)
			}
		}
	}
	m := &media{chosen: map[string]bool{}}
	forPassed := room / passedShare
	for rank, artifacts := range ranked {
		if rank == 2 {
			room = min(room, forPassed)
		}
		for _, artifact := range artifacts {
			if info, err := os.Stat(artifact.Path); err == nil && info.Size() <= room {
				m.chosen[artifact.Path], room = true, room-info.Size()
			} else {
				m.leftOut++
			}
		}
	}
	return m
}

// source gives a src attribute, or nothing for a file that is not in the page. It is safe as it stands: the type is
// one of shownTypes, and the rest is base64, each of whose plus signs the template would spell out.
func (m *media) source(artifact *suite.Artifact) template.HTMLAttr {
	if artifact == nil || !m.chosen[artifact.Path] {
		return ""
	}
	content, err := os.ReadFile(artifact.Path)
	if err != nil {
		return ""
	}
	return template.HTMLAttr(`src="data:` + artifact.MimeType + ";base64," + base64.StdEncoding.EncodeToString(content) + `"`)
}

// logLine is an entry of the console or a request.
type logLine struct {
	Level, Text        string
	Method, URL, Error string
	Status             int
	TimeMs             int64
}

func (l logLine) IsBad() bool { return l.Level == "error" || l.Error != "" || l.Status >= 400 }

type logView struct {
	Lines      []logLine
	Total, Bad int
}

// Log reads the console or the network log. Of a long one it keeps the errors first, and then the end.
func (t tryView) Log(kind string) *logView {
	artifact := FirstOf(t.Execution, kind)
	if artifact == nil {
		return nil
	}
	var lines []logLine
	if content, err := os.ReadFile(artifact.Path); err != nil || json.Unmarshal(content, &lines) != nil || len(lines) == 0 {
		return nil
	}
	log := &logView{Total: len(lines)}
	for _, line := range lines {
		if line.IsBad() {
			log.Bad++
		}
	}
	room := map[bool]int{true: MaxLogLines, false: MaxLogLines - log.Bad}
	for _, line := range slices.Backward(lines) {
		if room[line.IsBad()]--; room[line.IsBad()] >= 0 {
			log.Lines = append(log.Lines, line)
		}
	}
	slices.Reverse(log.Lines)
	return log
}
