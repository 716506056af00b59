// Command dist builds the archives of a release into dist/. `make dist` runs it from the top of the repository.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"rote/internal/bridge"
)

const everyPlatform = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64"

// shipped lie beside the program in each archive. They are pathspecs of git.
var shipped = []string{"LICENSE", "README.md", "docs", "examples", ":!*.go"}

// release is one run of this command.
type release struct {
	dir, version string
	// at is the commit's time, which every file in an archive is given, so that two builds of it are the same.
	at        time.Time
	checksums strings.Builder
}

func main() {
	out := flag.String("out", "dist", "the `folder` to fill")
	platforms := flag.String("platforms", everyPlatform, "what to build for")
	flag.Parse()
	log.SetFlags(0)
	if err := build(*out, strings.Fields(*platforms)); err != nil {
		log.Fatal("dist: ", err)
	}
}

func build(dir string, platforms []string) error {
	if info, err := os.Stat(".git"); err != nil || !info.IsDir() {
		return errors.New("run this at the top of a clone; elsewhere, even in a linked worktree, Go does not note the commit for `rote version`")
	}
	r := &release{dir: dir}
	version, err := output(nil, "git", "describe", "--tags", "--always", "--dirty")
	if err != nil {
		return err
	}
	committed, err := output(nil, "git", "log", "-1", "--format=%cI")
	if err != nil {
		return err
	}
	if r.at, err = time.Parse(time.RFC3339, committed); err != nil {
		return err
	}
	r.version = version
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	licence, err := os.ReadFile("LICENSE")
	if err != nil {
		return err
	}
	extension := []entry{{"LICENSE", licence, 0o644}}
	for name, content := range bridge.Files {
		extension = append(extension, entry{name, content, 0o644})
	}
	if err := r.keep("rote-extension-"+r.version+".zip", extension); err != nil {
		return err
	}
	for _, platform := range platforms {
		system, processor, _ := strings.Cut(platform, "/")
		if err := r.pack(system, processor); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), []byte(r.checksums.String()), 0o644)
}

func (r *release) pack(system, processor string) error {
	name, program, format := fmt.Sprintf("rote-%s-%s-%s", r.version, system, processor), "rote", ".tar.gz"
	if system == "windows" {
		program, format = "rote.exe", ".zip"
	}
	env, built := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + processor}, filepath.Join(r.dir, program)
	defer os.Remove(built)
	if _, err := output(env, "go", "build", "-trimpath", "-buildvcs=true", "-ldflags=-s -w", "-o", built, "./cmd/rote"); err != nil {
		return err
	}
	binary, err := os.ReadFile(built)
	if err != nil {
		return err
	}
	notices, err := licences(env)
	if err != nil {
		return err
	}
	entries := []entry{{name + "/" + program, binary, 0o755}, {name + "/THIRD_PARTY_LICENSES.txt", notices, 0o644}}
	tracked, err := output(nil, "git", append([]string{"ls-files", "-z", "--"}, shipped...)...)
	if err != nil {
		return err
	}
	for path := range strings.SplitSeq(strings.TrimRight(tracked, "\x00"), "\x00") {
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		entries = append(entries, entry{name + "/" + path, content, 0o644})
	}
	return r.keep(name+format, entries)
}

func (r *release) keep(name string, entries []entry) error {
	pack := tarball
	if strings.HasSuffix(name, ".zip") {
		pack = zipped
	}
	archive, err := pack(entries, r.at)
	if err != nil {
		return err
	}
	fmt.Fprintf(&r.checksums, "%x  %s\n", sha256.Sum256(archive), name)
	fmt.Printf("%s  %.2f MB\n", filepath.Join(r.dir, name), float64(len(archive))/1e6)
	return os.WriteFile(filepath.Join(r.dir, name), archive, 0o644)
}

func output(env []string, program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	command.Env, command.Stderr = append(os.Environ(), env...), os.Stderr
	text, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", program, args[0], err)
	}
	return strings.TrimSpace(string(text)), nil
}
