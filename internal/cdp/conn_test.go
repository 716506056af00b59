package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/coder/websocket"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type note struct{ Text string }

var echo = proto.Command[note, note]{Method: "Test.echo"}

// peer is the browser's end of a pipe.
type peer struct {
	Transport
	commands io.Closer
}

func connect(t *testing.T) (*Conn, peer) {
	fromConn, toPeer := io.Pipe()
	fromPeer, toConn := io.Pipe()
	conn := NewConn(Pipe(fromPeer, toPeer))
	t.Cleanup(conn.Close)
	return conn, peer{Pipe(fromConn, toConn), fromConn}
}

func (p peer) say(messages ...string) {
	for _, message := range messages {
		_ = p.Write([][]byte{[]byte(message)})
	}
}

func wantError(t *testing.T, reply Reply[note], want error) {
	t.Helper()
	if _, err := reply.Wait(t.Context()); !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestCommandsLeaveInOrderAndRepliesFindThem(t *testing.T) {
	conn, browser := connect(t)
	var replies []Reply[note]
	// The peer reads nothing yet, so sending must not block.
	for i := range 200 {
		replies = append(replies, Send(conn.Session("tab"), echo, note{fmt.Sprint(i)}))
	}
	for i := range replies {
		got, _ := browser.Read()
		if want := fmt.Sprintf(`{"id":%d,"sessionId":"tab","method":"Test.echo","params":{"Text":"%d"}}`, i+1, i); string(got) != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	for i, reply := range slices.Backward(replies) {
		want := strings.Repeat("x", i*i*i/50)
		browser.say(fmt.Sprintf(`{"id":%d,"result":{"Text":%q}}`, i+1, want))
		if got, err := reply.Wait(t.Context()); err != nil || got.Text != want {
			t.Fatalf("reply %d has %d bytes, %v", i, len(got.Text), err)
		}
	}
}

func TestEventsAreHandledBeforeALaterReplyAndGarbageIsPassedOver(t *testing.T) {
	conn, browser := connect(t)
	var heard []string
	OnPart(conn.Session("tab"), "Test.said", func(e note) {
		heard = append(heard, e.Text)
		Send(conn.Root(), echo, e)
	})
	reply := Send(conn.Root(), echo, note{})
	event := `{"sessionId":%q,"method":"Test.said","params":{"Text":%s}}`
	browser.say(fmt.Sprintf(event, "tab", `"a"`), "", "{", "null", "[]", "\xff", `{"id":99}`, `{"id":"1"}`, fmt.Sprintf(event, "other", `"b"`),
		fmt.Sprintf(event, "tab", "7"), fmt.Sprintf(event, "tab", `"\ud800"`), `{"id":1,"result":{}}`, `{"id":1,"result":{}}`)
	if wantError(t, reply, nil); !slices.Equal(heard, []string{"a", "\ufffd"}) {
		t.Errorf("heard %q", heard)
	}
}

func TestBadRepliesFailTheirCommand(t *testing.T) {
	for _, rest := range []string{`"error":{"message":"no"}`, `"error":"no"`, `"result":7`, `"other":1`} {
		conn, browser := connect(t)
		reply := Send(conn.Root(), echo, note{})
		browser.say(`{"id":1,` + rest + `}`)
		if _, err := reply.Wait(t.Context()); err == nil || !strings.HasPrefix(err.Error(), "Test.echo: ") {
			t.Errorf("%s: got %v", rest, err)
		}
	}
}

func TestASessionGoesWithItsChildren(t *testing.T) {
	conn, browser := connect(t)
	tab, other := conn.Session("tab"), conn.Session("other")
	worker := tab.Child("frame").Child("worker")
	ofTab, ofWorker, ofOther := Send(tab, echo, note{}), Send(worker, echo, note{}), Send(other, echo, note{})
	tab.Forget()
	if len(conn.sessions) != 2 {
		t.Fatalf("%d sessions are kept, want the root and the other tab", len(conn.sessions))
	}
	browser.say(`{"id":1,"result":{}}`, `{"id":3,"result":{}}`)
	for _, reply := range []Reply[note]{ofTab, ofWorker, Send(tab, echo, note{}), Send(worker, echo, note{})} {
		wantError(t, reply, ErrDetached)
	}
	wantError(t, ofOther, nil)
}

func TestEveryEndFailsWhatWaits(t *testing.T) {
	for name, end := range map[string]func(*Conn, peer){
		"closed":         func(conn *Conn, _ peer) { conn.Close() },
		"browser gone":   func(_ *Conn, browser peer) { _ = browser.Close() },
		"writing fails":  func(_ *Conn, browser peer) { _ = browser.commands.Close() },
		"handler panics": func(_ *Conn, browser peer) { browser.say(`{"method":"Test.said"}`) },
	} {
		t.Run(name, func(t *testing.T) {
			conn, browser := connect(t)
			OnPart(conn.Root(), "Test.said", func(note) { panic("on purpose") })
			reply := Send(conn.Root(), echo, note{})
			end(conn, browser)
			<-conn.Done()
			wantError(t, reply, ErrClosed)
			wantError(t, Send(conn.Root(), echo, note{}), ErrClosed)
		})
	}
}

func TestWaitPrefersAnAnswerToACancellation(t *testing.T) {
	conn, browser := connect(t)
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(io.ErrNoProgress)
	reply := Send(conn.Root(), echo, note{})
	if _, err := reply.Wait(ctx); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("before the answer: %v", err)
	}
	browser.say(`{"id":1,"result":{}}`)
	<-reply.Done()
	if _, err := reply.Wait(ctx); err != nil {
		t.Errorf("after the answer: %v", err)
	}
}

func TestSocketCarriesALargeReply(t *testing.T) {
	want := note{strings.Repeat("x", 1<<20)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			_, _, _ = socket.Read(r.Context())
			reply, _ := json.Marshal(map[string]any{"id": 1, "result": want})
			_ = socket.Write(r.Context(), websocket.MessageText, reply)
			_ = socket.CloseNow()
		}
	}))
	defer server.Close()
	transport, err := Dial(t.Context(), server.URL)
	if err != nil {
		t.Fatal(err)
	}
	conn := NewConn(transport)
	defer conn.Close()
	if got, err := Call(t.Context(), conn.Root(), echo, note{}); err != nil || got != want {
		t.Errorf("got %d bytes, %v", len(got.Text), err)
	}
}
