package bundle

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestNoPackageIsBundled(t *testing.T) {
	t.Chdir(t.TempDir())
	err := os.CopyFS(".", fstest.MapFS{
		"node_modules/pad/index.ts": {Data: []byte(`export const pad = 1;`)},
		"pad.ts":                    {Data: []byte(`export const pad = 2;`)},
		"borrows.ts":                {Data: []byte(`import { pad } from "pad"; console.log(pad);`)},
		"own.ts":                    {Data: []byte(`import { pad } from "./pad"; console.log(pad);`)},
	})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := ForWeb("borrows.ts"); err == nil || !strings.Contains(err.Error(), "licence") {
		t.Errorf("a script with a package gives %v", err)
	}
	if _, err := ForWeb("own.ts"); err != nil {
		t.Error(err)
	}
}
