package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"rote/internal/fault"
	"rote/internal/files"
)

// This file keeps the data files that a person hands in, from their preview to their run.

const (
	// MaxUploadBytes bounds such a file.
	MaxUploadBytes = 64 << 20
	// UploadLife is how long one is kept. A run has its own copy of the rows.
	UploadLife = 24 * time.Hour
	sweepEvery = 10 * time.Minute
)

var (
	uploadID = regexp.MustCompile(`^[A-Z2-7]{26}$`)

	errNoUpload = fault.New(fault.NotFound, "that file is no longer here, as an upload is kept for a day; choose it again")
)

func (s *Service) uploadDir(id string) string { return filepath.Join(s.home, "uploads", id) }

// AddUpload keeps a file, and gives its id.
func (s *Service) AddUpload(name string, content io.Reader) (string, error) {
	id := rand.Text()
	if err := os.MkdirAll(s.uploadDir(id), 0o700); err != nil {
		return "", err
	}
	file, err := os.OpenFile(filepath.Join(s.uploadDir(id), files.SafeName(name)), os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		var size int64
		size, err = io.Copy(file, io.LimitReader(content, MaxUploadBytes+1))
		if err = errors.Join(err, file.Close()); size > MaxUploadBytes {
			err = fault.New(fault.LimitExceeded, "%.100q is larger than the limit of %d MiB for an upload; split it, or run it with `rote run --data`", name, MaxUploadBytes>>20)
		}
	}
	if err != nil {
		_ = os.RemoveAll(s.uploadDir(id))
		return "", err
	}
	return id, nil
}

// SweepUploads removes each upload when its time is up, until ctx ends.
func (s *Service) SweepUploads(ctx context.Context) error {
	for {
		entries, _ := os.ReadDir(s.uploadDir(""))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > UploadLife {
				_ = os.RemoveAll(s.uploadDir(entry.Name()))
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(sweepEvery):
		}
	}
}

func (s *Service) uploadPath(id string) (string, error) {
	if !uploadID.MatchString(id) {
		return "", errNoUpload
	}
	entries, err := os.ReadDir(s.uploadDir(id))
	if err != nil || len(entries) != 1 {
		return "", errNoUpload
	}
	return filepath.Join(s.uploadDir(id), entries[0].Name()), nil
}
