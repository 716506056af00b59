package mail

import (
	"bytes"
	"cmp"
	"errors"
	"mime"
	"strings"

	"github.com/jhillyerd/enmime/v2"

	"rote/internal/fault"
)

const (
	// maxParts bounds nesting too, since each level is a part.
	maxParts = 200
	maxText  = 2 << 20
)

// Message is a decoded message, without its attachments.
type Message struct {
	From, To, Subject string
	// Text is what a mail program would show: the visible text of the HTML if there is any, or else the plain text.
	Text string

	// The two forms that a message may come in.
	rich, plain body
}

type body struct {
	text  string
	links []link
}

func (b *body) add(more body) {
	b.text = strings.TrimSpace(b.text + "\n\n" + more.text)
	b.links = append(b.links, more.links...)
}

// Parse decodes a message as it is sent.
func Parse(raw []byte) (*Message, error) {
	root, err := enmime.NewParser(enmime.MaxMIMEParts(maxParts), enmime.DisableCharacterDetection(true),
		enmime.MultipartWOBoundaryAsSinglePart(true), enmime.SkipMalformedParts(true)).ReadParts(bytes.NewReader(raw))
	if _, ok := errors.AsType[*enmime.TooManyPartsError](err); ok {
		return nil, fault.New(fault.LimitExceeded, "the message has more than %d MIME parts, the most that Rote reads", maxParts)
	} else if err != nil {
		return nil, fault.New(fault.InvalidArgument, "the message is not well-formed mail: %.100s", err)
	}
	header := func(name string) string { return enmime.DecodeRFC2047(root.Header.Get(name)) }
	m := &Message{From: header("From"), To: header("To"), Subject: header("Subject")}
	size := 0
	for _, part := range textParts(root) {
		if size += len(part.Content); size > maxText {
			return nil, fault.New(fault.LimitExceeded, "the message has more than %d MiB of text and HTML, the most that Rote reads", maxText>>20)
		}
		text := strings.ReplaceAll(strings.ToValidUTF8(string(part.Content), "\uFFFD"), "\r\n", "\n")
		if part.ContentType == "text/html" {
			rich, err := render(text)
			if err != nil {
				return nil, err
			}
			m.rich.add(rich)
			continue
		}
		if _, params, _ := mime.ParseMediaType(part.Header.Get("Content-Type")); strings.EqualFold(params["format"], "flowed") {
			// A space at the end marks a line that the sender wrapped, with DelSp even in the middle of a link.
			joint := " "
			if strings.EqualFold(params["delsp"], "yes") {
				joint = ""
			}
			text = strings.NewReplacer("\n-- \n", "\n-- \n", " \n", joint).Replace(text)
		}
		m.plain.add(body{text, bareLinks(text)})
	}
	m.Text = cmp.Or(m.rich.text, m.plain.text)
	return m, nil
}

// textParts lists the parts that are the message's own words.
func textParts(part *enmime.Part) (found []*enmime.Part) {
	if part.Disposition == "attachment" || part.FileName != "" && part.Parent != nil {
		return nil
	}
	if part.FirstChild == nil && (part.ContentType == "" || part.ContentType == "text/plain" || part.ContentType == "text/html") {
		return []*enmime.Part{part}
	}
	for child := part.FirstChild; child != nil; child = child.NextSibling {
		found = append(found, textParts(child)...)
	}
	return found
}
