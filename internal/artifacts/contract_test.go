package artifacts

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rote/internal/fault"
	"rote/internal/testbed/servers"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func putText(t *testing.T, s Store, key, text string) {
	t.Helper()
	noError(t, s.Put(t.Context(), key, strings.NewReader(text), int64(len(text))))
}

// contentsOf reads all that Walk finds.
func contentsOf(t *testing.T, s Store) map[string]string {
	t.Helper()
	found := map[string]string{}
	noError(t, s.Walk(t.Context(), func(o Object) error {
		file, err := s.Open(t.Context(), o.Key)
		if err != nil {
			return err
		}
		defer file.Close()
		content, err := io.ReadAll(file)
		if found[o.Key] = string(content); int64(len(content)) != o.Bytes || time.Since(o.ModTime).Abs() > time.Hour {
			t.Errorf("%+v has %d bytes", o, len(content))
		}
		return err
	}))
	return found
}

// contract is what every Store does. neighbour is one whose place begins with the same letters.
var contract = map[string]func(t *testing.T, s, neighbour Store){
	"files come back under any name": func(t *testing.T, s, neighbour Store) {
		want := map[string]string{"exe_1/1/step 1.png": "\x00\xff", "exe_1/empty": "", "Zoë & 数据/a+b%2f#?.txt": "odd", "top": "second"}
		putText(t, s, "top", "the first")
		for key, text := range want {
			putText(t, s, key, text)
		}
		putText(t, neighbour, "top", "another's")
		if got := contentsOf(t, s); !maps.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	},
	"a large file is read from anywhere": func(t *testing.T, s, _ Store) {
		// A bucket takes this in two parts.
		video := make([]byte, 17<<20)
		_, _ = rand.Read(video)
		noError(t, s.Put(t.Context(), "video", bytes.NewReader(video), int64(len(video))))
		file, err := s.Open(t.Context(), "video")
		noError(t, err)
		defer file.Close()
		if size, err := file.Seek(0, io.SeekEnd); size != int64(len(video)) || err != nil {
			t.Fatalf("its size is %d (%v)", size, err)
		}
		for _, at := range []int64{16<<20 - 50, 0, int64(len(video)) - 100} {
			part := make([]byte, 100)
			_, err := file.Seek(at, io.SeekStart)
			noError(t, err)
			if _, err := io.ReadFull(file, part); err != nil || !bytes.Equal(part, video[at:at+100]) {
				t.Errorf("the bytes at %d differ (%v)", at, err)
			}
		}
	},
	"a file that is cut short is not kept": func(t *testing.T, s, _ Store) {
		putText(t, s, "old", "whole")
		for _, key := range []string{"old", "new"} {
			if err := s.Put(t.Context(), key, strings.NewReader("half"), 8); !errors.Is(err, io.EOF) {
				t.Errorf("%s: got %v", key, err)
			}
		}
		noError(t, s.Put(t.Context(), "long", strings.NewReader("enough and more"), 6))
		if got := contentsOf(t, s); !maps.Equal(got, map[string]string{"old": "whole", "long": "enough"}) {
			t.Errorf("got %q", got)
		}
	},
	"an absent file is NOT_FOUND, and can be deleted": func(t *testing.T, s, _ Store) {
		putText(t, s, "a/b", "gone")
		for range 2 {
			noError(t, s.Delete(t.Context(), "a/b"))
			if _, err := s.Open(t.Context(), "a/b"); !fault.Is(err, fault.NotFound) {
				t.Errorf("got %v", err)
			}
		}
	},
	"no key leads outside": func(t *testing.T, s, _ Store) {
		for _, key := range []string{"", ".", "../x", "a/../../x", "/x", "a//b", "a/", `a\b`, "a\x00"} {
			_, err := s.Open(t.Context(), key)
			for _, err := range []error{err, s.Put(t.Context(), key, strings.NewReader("x"), 1), s.Delete(t.Context(), key)} {
				if !fault.Is(err, fault.InvalidArgument) {
					t.Errorf("%q gives %v", key, err)
				}
			}
		}
	},
	"a walk may delete, and stops at an error": func(t *testing.T, s, neighbour Store) {
		for _, key := range []string{"a/1", "a/2", "b/c/3"} {
			putText(t, s, key, key)
			putText(t, neighbour, key, key)
		}
		enough, visits := errors.New("enough"), 0
		if err := s.Walk(t.Context(), func(Object) error { visits++; return enough }); !errors.Is(err, enough) || visits != 1 {
			t.Errorf("got %v after %d visits", err, visits)
		}
		noError(t, s.Walk(t.Context(), func(o Object) error { return s.Delete(t.Context(), o.Key) }))
		if left, beside := contentsOf(t, s), contentsOf(t, neighbour); len(left) != 0 || len(beside) != 3 {
			t.Errorf("%q are left, and %q beside them", left, beside)
		}
	},
}

func TestAFolderAndABucketKeepTheContract(t *testing.T) {
	for kind, place := range map[string]func(testing.TB) string{
		"folder": func(t testing.TB) string { return filepath.Join(t.TempDir(), "artifacts") },
		"bucket": servers.S3,
	} {
		for name, test := range contract {
			t.Run(kind+"/"+name, func(t *testing.T) {
				where := place(t)
				s, err := Open(t.Context(), where)
				noError(t, err)
				neighbour, err := Open(t.Context(), where+"-2/")
				noError(t, err)
				if got := contentsOf(t, s); len(got) > 0 {
					t.Fatalf("a new store holds %q", got)
				}
				test(t, s, neighbour)
			})
		}
	}
}

func TestAWrongSettingOfABucketIsNamed(t *testing.T) {
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	noError(t, closed.Close())
	for _, c := range []struct{ where, variable, value, says string }{
		{where: "s3://absent/x", says: `has no bucket "absent"`},
		{where: "s3://rote", says: "s3://BUCKET/PREFIX"},
		{where: "s3://rote/../x", says: "s3://BUCKET/PREFIX"},
		{where: "s3://id:wrong-secret@rote/x", says: "AWS_ variables"},
		{where: "gs://rote/x", says: "s3://BUCKET/PREFIX"},
		{"s3://rote/x", "AWS_ACCESS_KEY_ID", "", "need the variables"},
		{"s3://rote/x", "AWS_ACCESS_KEY_ID", "stranger", "does not know the key"},
		{"s3://rote/x", "AWS_SECRET_ACCESS_KEY", "wrong-secret", "refused AWS_SECRET_ACCESS_KEY"},
		{"s3://rote/x", "AWS_ENDPOINT_URL", closed.Addr().String(), "must have the form"},
		{"s3://rote/x", "AWS_ENDPOINT_URL_S3", "http://" + closed.Addr().String(), "cannot reach"},
	} {
		t.Run(c.says, func(t *testing.T) {
			if servers.S3(t); c.variable != "" {
				t.Setenv(c.variable, c.value)
			}
			_, err := Open(t.Context(), c.where)
			if err == nil || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), "wrong-secret") || strings.Contains(err.Error(), os.Getenv("AWS_SECRET_ACCESS_KEY")) {
				t.Errorf("got %v", err)
			}
		})
	}
}
