// Package output writes what a generator has made, or checks that it has been written.
package output

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

// Files holds what each file should contain. A nil content is a file whose source is gone.
type Files map[string][]byte

// Main is a generator's main. With -check it writes nothing, and fails if a file is stale.
func Main(generate func() (Files, error)) {
	check := flag.Bool("check", false, "write nothing, and fail if a generated file is stale")
	flag.Parse()
	log.SetFlags(0)
	made, err := generate()
	if err == nil {
		err = made.keep(*check)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func (made Files) keep(check bool) (err error) {
	for path, content := range made {
		switch have, _ := os.ReadFile(path); {
		case content != nil && bytes.Equal(have, content):
		case check:
			err = errors.Join(err, fmt.Errorf("%s is stale: run `make generate`", path))
		case content == nil:
			err = errors.Join(err, os.Remove(path))
		default:
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644))
		}
	}
	return err
}
