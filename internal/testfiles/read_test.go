package testfiles

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// Pulls and pushes are tested against a workspace in package tester, and most errors in cli's tests.txtar.

const example = "../../examples/crm-tests"

func TestTheExampleIsAsAPullWritesIt(t *testing.T) {
	project, err := Read(example)
	if err != nil || len(project.Items) != 7 {
		t.Fatalf("%+v, %v", project, err)
	}
	for _, item := range project.Items {
		if have, _ := os.ReadFile(filepath.Join(example, item.Path)); string(have) != string(item.encode()) || filepath.Base(item.Path) != slug(item.Name(), item.Kind())+".json" {
			t.Errorf("%s would be written as\n%s", item.Path, item.encode())
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const plain = `{"title": "Café", "steps": []}`
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, c := range map[string]struct{ file, content, link, says string }{
		"UTF-16":           {file: "tests/a.JSON", content: wide},
		"Latin-1":          {file: "tests/a.json", content: "{\n\"title\": \"Caf\xe9\"}", says: "a.json: line 2, column 14 is not UTF-8"},
		"empty":            {file: "tests/a.json", says: "a.json: the JSON is empty"},
		"a list":           {file: "tests/a.json", content: "[]", says: "a.json: it must hold one JSON object"},
		"no title":         {file: "tests/a.json", content: `{"title": " ", "steps": []}`, says: "a.json: title is missing"},
		"too large":        {file: "tests/a.json", content: plain + strings.Repeat(" ", MaxFileBytes), says: "over the limit"},
		"a link to tests":  {file: "tests/more", link: ".", says: "more: it is a link"},
		"a later format":   {file: manifestFile, content: `{"format": 2, "project": "Shop", "more": 1}`, says: "update Rote"},
		"a password in it": {file: "environments/a.json", content: `{"name": "a", "baseUrl": "http://ada:pw@localhost"}`, says: "no user or password"},
	} {
		dir := t.TempDir()
		root, err := os.OpenRoot(dir)
		if err != nil {
			t.Fatal(err)
		}
		defer root.Close()
		for file, content := range map[string]string{manifestFile: `{"format": 1, "project": "Shop"}`, "tests/.DS_Store.json": "\x00", "tests/README.md": "Notes"} {
			if err := put(root, file, []byte(content)); err != nil {
				t.Fatal(err)
			}
		}
		if c.link != "" {
			err = root.Symlink(c.link, c.file)
		} else {
			err = put(root, c.file, []byte(c.content))
		}
		if err != nil {
			t.Fatal(err)
		}
		project, err := Read(dir)
		if c.says == "" && (err != nil || len(project.Items) != 1 || project.Items[0].Name() != "Café") {
			t.Errorf("%s: %+v, %v", name, project, err)
		} else if c.says != "" && (err == nil || !strings.Contains(err.Error(), c.says)) {
			t.Errorf("%s: got %v, want %q", name, err, c.says)
		}
	}
}
