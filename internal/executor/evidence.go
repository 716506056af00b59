package executor

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/page"
	"rote/internal/suite"
	"rote/internal/video"
)

const (
	// maxPictures and maxPictureBytes bound the screenshots and the frames of the video, together.
	maxPictures     = 600
	maxPictureBytes = 20 << 20
	// maxFailurePictures come on top of those. One of more than maxFailureBytes is taken again as a JPEG.
	maxFailurePictures = 10
	maxFailureBytes    = 2 << 20
	// maxTimeouts keeps a browser that draws nothing from holding up every command.
	maxTimeouts = 3
	// maxLogEntries bounds the console's entries, and the requests. The latest are kept.
	maxLogEntries = 2000
	// frameEvery is the time between two frames while a command waits. No frame is shown for less than frameAtLeast,
	// since no one could follow commands at their real speed.
	frameEvery    = 500 * time.Millisecond
	frameAtLeast  = 300 * time.Millisecond
	lastFrameHeld = time.Second
)

// evidence collects the files of one try. Failing to keep one is a warning, and never the test's failure.
type evidence struct {
	dir   string
	began time.Time
	// isOff keeps nothing, and isFull a picture of each command.
	isOff, isFull bool

	artifacts []suite.Artifact
	warnings  []string
	console   []page.ConsoleEntry
	requests  []page.Request

	reel video.Film
	// latest is the last frame, which came at takenAt and stands at shownAt in the video. saved is its artifact, if it has one.
	latest           []byte
	takenAt          time.Time
	shownAt          time.Duration
	saved            string
	pictures, weight int
	// timeouts counts the pictures in a row that the browser has not delivered.
	failures, timeouts int
}

func (e *evidence) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(e.warnings, text) && len(e.warnings) < maxFailures {
		e.warnings = append(e.warnings, text)
	}
}

func (e *evidence) hasRoom() bool {
	if e.timeouts >= maxTimeouts {
		e.warn("the screenshots and the video end early: the browser draws nothing, as when its window is minimised")
		return false
	}
	if e.isFull && (e.pictures >= maxPictures || e.weight >= maxPictureBytes) {
		e.warn("the screenshots and the video end early: the limit is %d pictures or %d MiB", maxPictures, maxPictureBytes>>20)
		return false
	}
	return e.isFull
}

func (e *evidence) addFrame(picture []byte) {
	if bytes.Equal(picture, e.latest) {
		return
	}
	if e.latest != nil {
		e.shownAt += max(frameAtLeast, time.Since(e.takenAt))
	}
	if err := e.reel.Add(e.shownAt, picture); err != nil {
		e.warn("the video lacks a frame: %v", err)
	}
	e.latest, e.takenAt, e.saved = picture, time.Now(), ""
	e.pictures, e.weight = e.pictures+1, e.weight+len(picture)
}

// film takes frames while a command is slow. Nothing else may use the evidence until stop has returned.
func (e *evidence) film(ctx context.Context, camera page.Camera) (stop func()) {
	if !e.hasRoom() {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for e.hasRoom() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(frameEvery):
			}
			if picture, err := camera.Snatch(ctx, "webp"); err == nil {
				e.addFrame(picture)
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

// picture gives the name of a screenshot of the page as it is, or "". Commands that change nothing share one.
func (e *evidence) picture(ctx context.Context, camera page.Camera) string {
	if !e.hasRoom() {
		return ""
	}
	picture, err := camera.Take(ctx, "webp")
	if err != nil {
		if ctx.Err() == nil && (errors.Is(err, context.DeadlineExceeded) || fault.Is(err, fault.Timeout)) {
			e.timeouts++
		}
		return ""
	}
	e.timeouts = 0
	if e.addFrame(picture); e.saved == "" {
		e.saved = e.save(fmt.Sprintf("screenshot-%03d.webp", e.pictures), "screenshot", "image/webp", picture)
	}
	return e.saved
}

func (e *evidence) failurePicture(ctx context.Context, camera page.Camera) string {
	if e.failures++; e.isOff || e.failures > maxFailurePictures {
		return ""
	}
	format := "png"
	picture, err := camera.Take(ctx, format)
	if len(picture) > maxFailureBytes {
		format = "jpeg"
		picture, err = camera.Take(ctx, format)
	}
	if err != nil {
		e.warn("there is no picture of a failure: %v", err)
		return ""
	}
	if e.isFull {
		if frame, err := camera.Take(ctx, "webp"); err == nil {
			e.addFrame(frame)
		}
	}
	name := "failure."
	if e.failures > 1 {
		name = fmt.Sprintf("failure-%d.", e.failures)
	}
	return e.save(name+format, "failure", "image/"+format, picture)
}

func (e *evidence) save(name, kind, mimeType string, data []byte) string {
	path, err := files.Place(e.dir, name)
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		e.warn("cannot keep the evidence: %v", err)
		return ""
	}
	e.artifacts = append(e.artifacts, suite.Artifact{Name: filepath.Base(path), Kind: kind, MimeType: mimeType, Path: path, Bytes: int64(len(data))})
	return filepath.Base(path)
}

// takeLogs is called once for each context, before it is closed.
func (e *evidence) takeLogs(ctx context.Context, from *page.Driver) {
	if e.isOff || from == nil {
		return
	}
	console, requests, evicted := from.Logs(ctx)
	e.console, e.requests = append(e.console, console...), append(e.requests, requests...)
	if evicted > 0 || max(len(e.console), len(e.requests)) > maxLogEntries {
		e.warn("the console and network logs hold only their latest entries")
	}
}

func latest[T any](entries []T) []T {
	return append([]T{}, entries[max(0, len(entries)-maxLogEntries):]...)
}

func (e *evidence) write(timeline []suite.Moment) {
	if e.isOff {
		return
	}
	saveJSON := func(kind string, value any) {
		// None of these holds anything that JSON cannot.
		text, _ := json.MarshalIndent(value, "", " ")
		e.save(kind+".json", kind, "application/json", text)
	}
	saveJSON("timeline", timeline)
	saveJSON("console", latest(e.console))
	saveJSON("network", latest(e.requests))
	if film := e.reel.WebM(lastFrameHeld); film != nil {
		e.save("video.webm", "video", "video/webm", film)
	}
}

// adopt lists the files that commands have saved.
func (e *evidence) adopt(paths []string) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if e.isOff || err != nil {
			continue
		}
		name := info.Name()
		for n := 2; slices.ContainsFunc(e.artifacts, func(a suite.Artifact) bool { return a.Name == name }); n++ {
			name = fmt.Sprintf("%d-%s", n, info.Name())
		}
		kind, mimeType := "download", cmp.Or(mime.TypeByExtension(filepath.Ext(name)), "application/octet-stream")
		if mimeType == "image/png" {
			kind = "screenshot"
		}
		e.artifacts = append(e.artifacts, suite.Artifact{Name: name, Kind: kind, MimeType: mimeType, Path: path, Bytes: info.Size()})
	}
}

func (e *evidence) discard() { _ = os.RemoveAll(e.dir) }
