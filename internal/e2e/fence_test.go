package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/testsite"
)

func TestOnlyWebPagesAreOpened(t *testing.T) {
	site := testsite.New(t)
	private := "file://" + writeFile(t, t.TempDir(), "private.txt", "private")
	r := startRote(t)
	tab := r.open(site.Page("/", leadForm))
	for _, address := range []string{
		private, " FILE" + private[4:], "fi\tle" + private[4:], "\x01" + private, "view-source:" + site.Origin, "chrome://version", "about:blank", "about:version",
		"data:text/html,x", "javascript:void 0", "blob:" + site.Origin + "/x", "filesystem:" + site.Origin + "/x",
	} {
		r.refuses("open-tab", object{"url": address}, fault.RestrictedPage, "http")
		r.refuses("tab-navigate", object{"tabId": tab, "url": address}, fault.RestrictedPage, "http")
	}
	for _, address := range []string{private, "chrome://version", "data:text/html,x", "view-source:" + site.Origin, "some-app:open"} {
		redirect := site.Origin + "/answer?status=302&location=" + url.QueryEscape(address)
		r.refuses("tab-navigate", object{"tabId": tab, "url": redirect}, fault.RestrictedPage, "http")
	}
}

func TestOnlyAllowedOriginsAreReached(t *testing.T) {
	site := stage(t, "fence")
	r := startRote(t, "--allow-origin", site.Origin, "--allow-origin", "*.shop.test")
	tab := r.open(site.Origin)
	other := site.Cross + "/answer?record=direct"
	for _, address := range []string{other, strings.Replace(other, "//", "//127.0.0.1@", 1), site.Origin + "/answer?status=307&location=" + url.QueryEscape(other)} {
		r.refuses("open-tab", object{"url": address}, fault.RestrictedPage, "--allow-origin")
		r.refuses("tab-navigate", object{"tabId": tab, "url": address}, fault.RestrictedPage, "--allow-origin")
	}
	r.refuses("tab-click", named("Link"), fault.RestrictedPage, site.Cross)
	r.refuses("tab-click", named("Redirect"), fault.RestrictedPage, site.Cross)
	r.do("tab-click", named("Tab"))
	if changes := r.changes("tab-click", object{"tabId": tab, "target": object{"text": "Go"}}); !strings.Contains(changes, "RESTRICTED_PAGE") {
		t.Errorf("the changes are %s", changes)
	}
	site.Await(2)
	failed := r.run("run_steps", object{"steps": []object{step("webhook", nil, other)}}, "failed: failed")
	equal(t, "a webhook", failed.Results[0].Error.Code, fault.RestrictedPage)
	site.Expect("own socket", "end")
}

func TestUploadsStayWithinTheAllowedFolders(t *testing.T) {
	site, allowed, outside := testsite.New(t), t.TempDir(), t.TempDir()
	private := writeFile(t, outside, "private.txt", "private")
	check(t, os.Symlink(private, filepath.Join(allowed, "link.txt")))
	check(t, os.Symlink(outside, filepath.Join(allowed, "folder")))
	r := startRote(t, "--files", allowed)
	url := site.Page("/", `<form action="/submit" method="post" enctype="multipart/form-data"><input type="file" name="f"><button>Save</button></form>`)
	upload := func(path, want string) report {
		return r.run("run_steps", object{"url": url, "steps": []object{step("upload", by("css", "input"), path), step("click", by("text", "Save"), "")}}, want)
	}
	for _, path := range []string{private, allowed + "/../" + filepath.Base(outside) + "/private.txt", allowed + "/link.txt", allowed + "/folder/private.txt", r.home + "/rote.db"} {
		equal(t, path, upload(path, "failed: failed").Results[0].Error.Code, fault.Forbidden)
	}
	upload(writeFile(t, allowed, "a.txt", "public"), "done: done")
	site.Expect("f=a.txt:public")
}
