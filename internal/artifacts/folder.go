package artifacts

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
)

// Folder is a Store in a folder, which several servers may share. It is made when the first file comes.
type Folder string

// unfinished ends the name of a file that is being written.
const unfinished = ".rote-partial"

// root refuses every path that leads outside the folder, also through a link.
func (f Folder) root(key string) (*os.Root, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	return os.OpenRoot(string(f))
}

// Put implements Store.
func (f Folder) Put(_ context.Context, key string, r io.Reader, size int64) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	root, err := f.root(key)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(key), 0o700); err != nil {
		return err
	}
	draft := path.Join(path.Dir(key), rand.Text()+unfinished)
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = root.Remove(draft) }()
	_, err = io.CopyN(file, r, size)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return root.Rename(draft, key)
}

// Open implements Store.
func (f Folder) Open(_ context.Context, key string) (io.ReadSeekCloser, error) {
	root, err := f.root(key)
	var file *os.File
	if err == nil {
		defer root.Close()
		file, err = root.Open(key)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, absent(key)
	case err != nil:
		return nil, err
	}
	return file, nil
}

// Delete also takes away each folder that it leaves empty.
func (f Folder) Delete(_ context.Context, key string) error {
	root, err := f.root(key)
	if err == nil {
		defer root.Close()
		err = root.Remove(key)
		for dir := path.Dir(key); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Walk implements Store.
func (f Folder) Walk(ctx context.Context, visit func(Object) error) error {
	return f.walkAll(ctx, func(o Object) error {
		if strings.HasSuffix(o.Key, unfinished) {
			return ctx.Err()
		}
		return visit(o)
	})
}

// walkAll also visits the files that are being written, or that a killed server has left unfinished.
func (f Folder) walkAll(ctx context.Context, visit func(Object) error) error {
	return fs.WalkDir(os.DirFS(string(f)), ".", func(key string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			return ctx.Err()
		}
		return visit(Object{key, info.Size(), info.ModTime()})
	})
}
