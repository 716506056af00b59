package browser

import (
	"io"
	"mime"
	"os"
	"path/filepath"
	"strings"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/fault"
)

// MaxSentBytes bounds the files of one upload that go through the extension as bytes.
const MaxSentBytes = 50 << 20

const fileAccessCure = `Switch on "Allow access to file URLs" in the extension's details at chrome://extensions`

var setContents = proto.Command[contentsParams, cdp.Empty]{Method: "Rote.setFiles"}

type contentsParams struct {
	Input runtime.RemoteObjectID `json:"input"`
	Files []content              `json:"files"`
}

type content struct {
	Name     string `json:"name"`
	Type     string `json:"type"`
	Modified int64  `json:"modified"`
	Data     []byte `json:"data"`
}

// SendFiles has the extension fill a file input with the bytes of files, whose paths Chrome would not take from it.
func SendFiles(s *cdp.Session, input runtime.RemoteObjectID, paths []string) (sent cdp.Reply[cdp.Empty], err error) {
	params := contentsParams{Input: input, Files: make([]content, len(paths))}
	room := MaxSentBytes
	for i, path := range paths {
		if params.Files[i], err = readContent(path, room+1); err != nil {
			return sent, fault.New(fault.InvalidArgument, "cannot read a file to upload: %v", err)
		}
		if room -= len(params.Files[i].Data); room < 0 {
			return sent, fault.New(fault.LimitExceeded, "the files are larger than the %d MiB that the extension can upload without file access. %s", MaxSentBytes>>20, fileAccessCure)
		}
	}
	return cdp.Send(s, setContents, params), nil
}

func readContent(path string, most int) (content, error) {
	file, err := os.Open(path)
	if err != nil {
		return content{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return content{}, err
	}
	kind, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(path)), ";")
	data, err := io.ReadAll(io.LimitReader(file, int64(most)))
	return content{filepath.Base(path), kind, info.ModTime().UnixMilli(), data}, err
}
