package bridge

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

const (
	greetingTimeout = 10 * time.Second
	// maxGreetingBytes bounds a message from a caller who has proved nothing, and maxGreetings the number of those.
	maxGreetingBytes = 4 << 10
	maxGreetings     = 32
)

// The reasons for which one side closes the socket. ts/extension/protocol.ts has the same.
const (
	closeWrongToken websocket.StatusCode = 4001 + iota
	closeOtherBuild
	closeTaken
	closeSwitchedOff
	closeStopped
)

var errWrongToken = errors.New("the caller did not prove the token")

// Extension is what the extension says of itself, once each side has proved the token.
type Extension struct {
	Build string `json:"build"`
	// Browser is a name and a version, such as "Chrome/156".
	Browser string `json:"browser"`
}

// introduction is what Rote says of itself.
type introduction struct {
	Proof   string   `json:"proof"`
	Build   string   `json:"build"`
	PID     int      `json:"pid"`
	Command string   `json:"command"`
	Lasting bool     `json:"lasting"`
	Methods []string `json:"methods"`
}

// proof shows that a side knows the token. It names the side, so that it cannot be sent back, and the port, so that
// a program that the extension called by mistake cannot pass it on.
func proof(token, side string, port int, roteNonce, extensionNonce string) string {
	mac := hmac.New(sha256.New, []byte(token))
	fmt.Fprintf(mac, "%s %d %s %s", side, port, roteNonce, extensionNonce)
	return hex.EncodeToString(mac.Sum(nil))
}

// greet has each side prove the token, the caller first. Until then Rote sends nothing but a random number.
func greet(ctx context.Context, socket *websocket.Conn, token string, port int, self introduction) (about Extension, err error) {
	ctx, cancel := context.WithTimeout(ctx, greetingTimeout)
	defer cancel()
	socket.SetReadLimit(maxGreetingBytes)
	nonce := rand.Text()
	if err := wsjson.Write(ctx, socket, map[string]string{"nonce": nonce}); err != nil {
		return about, err
	}
	var answer struct{ Nonce, Proof string }
	if err := wsjson.Read(ctx, socket, &answer); err != nil {
		return about, err
	}
	if token == "" || !hmac.Equal([]byte(answer.Proof), []byte(proof(token, "extension", port, nonce, answer.Nonce))) {
		return about, errWrongToken
	}
	self.Proof, self.Build, self.PID = proof(token, "rote", port, nonce, answer.Nonce), Build(), os.Getpid()
	if err := wsjson.Write(ctx, socket, self); err != nil {
		return about, err
	}
	err = wsjson.Read(ctx, socket, &about)
	return about, err
}
