package report

import (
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
	// MaxLogLines bounds the lines of one console or network log in it.
	MaxLogLines = 200
)

// shownTypes are those that a browser shows without running anything.
var shownTypes = []string{"image/png", "image/jpeg", "image/webp", "image/gif", "video/mp4", "video/webm", "video/quicktime"}

// media knows which files go into the page.
type media struct {
	chosen  map[string]bool
	leftOut int
}

// chooseMedia spends the room on what a reader needs most: each failure's picture, then all else of the tries that
// failed, then the pictures of those that passed, and last their videos.
func chooseMedia(tests []testView, room int64) *media {
	var ranked [4][]suite.Artifact
	for _, test := range tests {
		for _, try := range append([]suite.Execution{test.Execution}, test.Earlier...) {
			for _, artifact := range try.Artifacts {
				rank := 2
				switch {
				case artifact.Kind == "download" || !slices.Contains(shownTypes, artifact.MimeType):
					continue
				case artifact.Kind == "failure":
					rank = 0
				case try.Status != suite.Passed:
					rank = 1
				case artifact.Kind == "video":
					rank = 3
				}
				ranked[rank] = append(ranked[rank], artifact)
			}
		}
	}
	m := &media{chosen: map[string]bool{}}
	for _, artifact := range slices.Concat(ranked[:]...) {
		if info, err := os.Stat(artifact.Path); err == nil && info.Size() <= room {
			m.chosen[artifact.Path], room = true, room-info.Size()
		} else {
			m.leftOut++
		}
	}
	return m
}

// url is empty for a file that is not in the page.
func (m *media) url(artifact *suite.Artifact) template.URL {
	if artifact == nil || !m.chosen[artifact.Path] {
		return ""
	}
	content, err := os.ReadFile(artifact.Path)
	if err != nil {
		return ""
	}
	return template.URL("data:" + artifact.MimeType + ";base64," + base64.StdEncoding.EncodeToString(content))
}

// VideoIsPicture tells of an animated picture, which a video element would not play.
func (t tryView) VideoIsPicture() bool {
	video := FirstOf(t.Execution, "video")
	return video != nil && slices.Contains(shownTypes[:4], video.MimeType)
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
