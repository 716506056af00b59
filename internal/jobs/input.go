package jobs

import (
	"bufio"
	"crypto/aes"
	"crypto/cipher"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
)

// This file keeps a run's rows and variables, so that resuming needs neither again. They may hold passwords, so
// each run encrypts them with a key of its own, which is in its record and goes with it.

// batchBytes is about how much of the rows is in memory at once.
const batchBytes = 64 << 10

const (
	rowsFile = "rows"
	varsFile = "vars"
)

func (s *Service) inputDir(runID string) string { return filepath.Join(s.home, "inputs", runID) }

func sealer(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// writeSealed saves the rows that next gives until io.EOF. They are on disk when it returns.
func writeSealed(path string, key []byte, next func() ([]string, error)) error {
	aead, err := sealer(key)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	encoder := gob.NewEncoder(file)
	for number := 0; err == nil; number++ {
		var batch [][]string
		for size := 0; size < batchBytes && err == nil; {
			var cells []string
			if cells, err = next(); err == nil {
				batch, size = append(batch, cells), size+len(strings.Join(cells, ","))+1
			}
		}
		text, _ := json.Marshal(batch)
		if failure := encoder.Encode(aead.Seal(nil, nil, text, []byte(strconv.Itoa(number)))); failure != nil {
			err = failure
		}
	}
	if errors.Is(err, io.EOF) {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	for _, dir := range []string{filepath.Dir(path), filepath.Dir(filepath.Dir(path))} {
		// The names must last through a power cut too. Windows cannot sync a folder.
		if folder, failure := os.Open(dir); failure == nil {
			_, _ = folder.Sync(), folder.Close()
		}
	}
	return err
}

// sealedRows reads what writeSealed saved.
type sealedRows struct {
	file    *os.File
	aead    cipher.AEAD
	decoder *gob.Decoder
	batch   [][]string
	batches int
}

func lostInput(err error) error {
	return fault.New(fault.Conflict, "cannot read the run's copy of its data: %v", err)
}

func openSealed(path string, key []byte) (*sealedRows, error) {
	aead, err := sealer(key)
	if err != nil {
		return nil, lostInput(err)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, lostInput(err)
	}
	return &sealedRows{file: file, aead: aead, decoder: gob.NewDecoder(bufio.NewReader(file))}, nil
}

// next gives io.EOF after the last row.
func (r *sealedRows) next() ([]string, error) {
	for len(r.batch) == 0 {
		var text []byte
		err := r.decoder.Decode(&text)
		if errors.Is(err, io.EOF) {
			return nil, io.EOF
		} else if err == nil {
			text, err = r.aead.Open(nil, nil, text, []byte(strconv.Itoa(r.batches)))
		}
		if r.batches, r.batch = r.batches+1, nil; err == nil {
			err = json.Unmarshal(text, &r.batch)
		}
		if err != nil {
			return nil, lostInput(fmt.Errorf("%s is damaged", r.file.Name()))
		}
	}
	cells := r.batch[0]
	r.batch = r.batch[1:]
	return cells, nil
}

func (r *sealedRows) close() {
	if r != nil {
		_ = r.file.Close()
	}
}

// openRows gives nil for a run with no data.
func (s *Service) openRows(runID string, kept spec) (*sealedRows, error) {
	if kept.Digest == "" {
		return nil, nil
	}
	return openSealed(filepath.Join(s.inputDir(runID), rowsFile), kept.Seal)
}

func (s *Service) keepVars(runID string, key []byte, vars macro.Vars) error {
	text, err := json.Marshal(vars)
	if err != nil {
		return err
	}
	isGiven := false
	return writeSealed(filepath.Join(s.inputDir(runID), varsFile), key, func() ([]string, error) {
		if isGiven {
			return nil, io.EOF
		}
		isGiven = true
		return []string{string(text)}, nil
	})
}

func (s *Service) keptVars(runID string, key []byte) (macro.Vars, error) {
	file, err := openSealed(filepath.Join(s.inputDir(runID), varsFile), key)
	if err != nil {
		return nil, err
	}
	defer file.close()
	cells, err := file.next()
	if err != nil {
		return nil, err
	}
	return macro.ParseVars([]byte(cells[0]))
}
