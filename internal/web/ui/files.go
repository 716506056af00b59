package ui

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io"
	"mime"
	"net/http"
	"path"
	"time"

	"rote/internal/fault"
)

//go:embed assets icon.svg
var embedded embed.FS

type asset struct {
	content []byte
	hash    string
}

func loadAssets() map[string]asset {
	assets := map[string]asset{}
	files := []string{"icon.svg"}
	entries, _ := embedded.ReadDir("assets")
	for _, entry := range entries {
		files = append(files, "assets/"+entry.Name())
	}
	for _, file := range files {
		content, _ := embedded.ReadFile(file)
		sum := sha256.Sum256(content)
		assets[path.Base(file)] = asset{content, hex.EncodeToString(sum[:6])}
	}
	return assets
}

// assetURLs gives the address of each of the named assets that exists with that extension.
func (s *shared) assetURLs(names []string, extension string) (urls []string) {
	for _, name := range names {
		if found, ok := s.assets[name+extension]; ok {
			urls = append(urls, "/assets/"+name+extension+"?v="+found.hash)
		}
	}
	return urls
}

func (s *shared) serveAsset(w http.ResponseWriter, r *Request) error {
	name := r.PathValue("name")
	found, ok := s.assets[name]
	if !ok {
		return fault.New(fault.NotFound, "there is no asset %.80q", name)
	}
	if r.Query("v") == found.hash {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	// The system's own table of types is wrong about scripts on some Windows machines.
	types := map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}
	w.Header().Set("Content-Type", types[path.Ext(name)])
	http.ServeContent(w, r.Request, "", time.Time{}, bytes.NewReader(found.content))
	return nil
}

// ServeFile sends a file that a user or a page has made, with ranges. Pictures and videos that cannot hold script are
// shown, unless the address has ?download. All else is a download, which is sandboxed in case a browser shows it anyway.
func ServeFile(w http.ResponseWriter, r *Request, name, mimeType string, content io.ReadSeeker) {
	disposition := "inline"
	switch mimeType {
	case "image/png", "image/jpeg", "image/webp", "image/gif", "video/webm":
	default:
		disposition, mimeType = "attachment", "application/octet-stream"
	}
	if r.URL.Query().Has("download") {
		disposition = "attachment"
	}
	w.Header().Set("Content-Type", mimeType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": path.Base(name)}))
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
	http.ServeContent(w, r.Request, "", time.Time{}, content)
}
