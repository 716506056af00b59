package mail

import (
	"bufio"
	"bytes"
	"fmt"
	"net/textproto"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/jhillyerd/enmime/v2"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Match picks messages. Each field that is set must be contained in its header, whatever the case. To also covers
// Cc and Delivered-To.
type Match struct{ From, To, Subject string }

func (m Match) String() string {
	var parts []string
	for _, field := range [][2]string{{"from", m.From}, {"to", m.To}, {"with the subject", m.Subject}} {
		if field[1] != "" {
			parts = append(parts, fmt.Sprintf(" %s %q", field[0], field[1]))
		}
	}
	return "message" + strings.Join(parts, "")
}

var matchedFields = []string{"From", "To", "Cc", "Delivered-To", "Subject"}

// head is what is known of a message before it is downloaded. Its headers are folded.
type head struct {
	uid               imap.UID
	date              time.Time
	size              int64
	from, to, subject string
}

func (m Match) fits(h head) bool {
	return strings.Contains(h.from, fold(m.From)) && strings.Contains(h.to, fold(m.To)) && strings.Contains(h.subject, fold(m.Subject))
}

// Matching is done here and not by SEARCH, which many servers do on whole words or undecoded headers.
func readHead(got fetched) head {
	// Someone else's broken message must not fail the row: what could be read of it is matched.
	header, _ := textproto.NewReader(bufio.NewReader(bytes.NewReader(got.data))).ReadMIMEHeader()
	addresses := func(names ...string) string {
		var all []string
		for _, name := range names {
			for _, value := range header.Values(name) {
				all = append(all, fold(enmime.DecodeRFC2047(value)))
				// In angle brackets too, however it was written, so that <ann@x> finds Ann and not Joann.
				list, _ := enmime.ParseAddressList(value)
				for _, one := range list {
					all = append(all, fold(one.Name+" <"+one.Address+">"))
				}
			}
		}
		return strings.Join(all, "\n")
	}
	return head{
		got.uid, got.date, got.size,
		addresses("From"), addresses("To", "Cc", "Delivered-To"), fold(enmime.DecodeRFC2047(header.Get("Subject"))),
	}
}

func fold(text string) string {
	return strings.Join(strings.Fields(cases.Fold().String(norm.NFKC.String(text))), " ")
}
