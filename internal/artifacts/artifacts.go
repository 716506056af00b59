// Package artifacts keeps the files of executions, in a folder or in an S3-compatible bucket.
package artifacts

import (
	"context"
	"io"
	"io/fs"
	"strings"
	"time"

	"rote/internal/fault"
)

// Store holds files under keys, which are relative paths with forward slashes.
type Store interface {
	// Put keeps all of a file of that size, or none of it.
	Put(ctx context.Context, key string, r io.Reader, size int64) error
	// Open gives fault.NotFound for a key that has no file.
	Open(ctx context.Context, key string) (io.ReadSeekCloser, error)
	// Delete takes a key that has no file too.
	Delete(ctx context.Context, key string) error
	// Walk visits each file, in no set order. visit may delete the one that it is given.
	Walk(ctx context.Context, visit func(Object) error) error
}

// Object is a file in a Store.
type Object struct {
	Key     string
	Bytes   int64
	ModTime time.Time
}

func checkKey(key string) error {
	if !fs.ValidPath(key) || key == "." || strings.ContainsAny(key, "\\\x00") {
		return fault.New(fault.InvalidArgument, "%.80q is no key of an artifact", key)
	}
	return nil
}

func absent(key string) error { return fault.New(fault.NotFound, "there is no artifact %.200q", key) }

// Expire deletes the files that were written before a time, and counts them.
func Expire(ctx context.Context, s Store, before time.Time) (deleted int, _ error) {
	walk := s.Walk
	if folder, isFolder := s.(Folder); isFolder {
		walk = folder.walkAll
	}
	err := walk(ctx, func(o Object) error {
		if !o.ModTime.Before(before) {
			return nil
		}
		err := s.Delete(ctx, o.Key)
		if err == nil {
			deleted++
		}
		return err
	})
	return deleted, err
}
