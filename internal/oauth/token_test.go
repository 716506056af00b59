package oauth

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"rote/internal/auth"
)

func TestACodeIsTradedOnceAndOnlyByItsClient(t *testing.T) {
	w := newWorld(t)
	id := w.client(loopback)
	form := w.code(id)
	for _, row := range [][]string{
		{"invalid_grant", "code_verifier", ""},
		{"invalid_grant", "code_verifier", challenge},
		{"invalid_grant", "code", "rote_code_GUESS"},
		{"invalid_grant", "client_id", w.client(loopback)},
		{"invalid_grant", "redirect_uri", "http://127.0.0.1:5000/back"},
		{"invalid_grant", "grant_type", "refresh_token", "refresh_token", form.Get("code")},
		{"invalid_target", "resource", "https://other.example/mcp"},
		{"invalid_request", "redirect_uri", ""},
		{"invalid_request", "client_id", ""},
		{"invalid_request", "padding", strings.Repeat("x", MaxRequestBytes)},
		{"unsupported_grant_type", "grant_type", "password"},
		{"unauthorized_client", "grant_type", "client_credentials"},
	} {
		w.token(with(form, row[1:]...)).is(http.StatusBadRequest, `"error":"`+row[0])
	}
	w.token(with(form, "client_id", "client_none")).is(http.StatusUnauthorized, "invalid_client")
	w.post(w.browser, tokenPath+"?code="+form.Get("code"), with(form, "code", "")).is(http.StatusBadRequest, "invalid_request")
	twice := with(form)
	twice["client_id"] = []string{id, id}
	w.token(twice).is(http.StatusBadRequest, "invalid_request")
	w.get(tokenPath+"?"+form.Encode()).is(http.StatusNotFound, "")

	tokens := w.token(with(form, "resource", w.url+"/mcp")).is(http.StatusOK, "")
	w.equal("the answer", []string{tokens.field("token_type"), tokens.field("expires_in"), tokens.field("scope"), tokens.header.Get("Cache-Control")}, "[Bearer 900 tests no-store]")
	w.token(with(form, "code_verifier", challenge)).is(http.StatusBadRequest, "does not match")
	w.equal("works", w.works(tokens), true)
	w.pass(auth.CodeLifetime)
	w.token(form).is(http.StatusBadRequest, "used before")
	w.equal("works after the code came again", w.works(tokens), false)
	w.token(refreshOf(id, tokens)).is(http.StatusBadRequest, "invalid_grant")

	late := w.code(id)
	w.pass(auth.CodeLifetime)
	w.token(late).is(http.StatusBadRequest, "expired")
}

func TestRefreshTokensRotateAndAnOldOneEndsTheGrant(t *testing.T) {
	w := newWorld(t)
	id := w.client(loopback)
	first, bystander := w.token(w.code(id)), w.token(w.code(id))
	for token, resource := range map[string]string{first.field("access_token"): "https://other.example/mcp", bystander.field("access_token"): "", first.field("refresh_token"): Resource(w.url)} {
		_, err := w.accounts.Bearer(t.Context(), token, resource)
		w.equal("is refused at "+resource, err != nil, true)
	}
	w.pass(auth.AccessLifetime)
	w.equal("works when it is old", w.works(first), false)

	form := refreshOf(id, first)
	w.token(with(form, "client_id", w.client(loopback))).is(http.StatusBadRequest, "invalid_grant")
	w.token(with(form, "refresh_token", first.field("access_token"))).is(http.StatusBadRequest, "invalid_grant")
	w.token(with(form, "resource", "https://other.example/mcp")).is(http.StatusBadRequest, "invalid_target")
	third := w.token(refreshOf(id, w.token(form).is(http.StatusOK, "")))
	w.equal("works", w.works(third), true)
	w.token(form).is(http.StatusBadRequest, "used before")
	w.equal("works after an old token came again", w.works(third), false)
	w.token(refreshOf(id, third)).is(http.StatusBadRequest, "invalid_grant")
	w.token(refreshOf(id, bystander)).is(http.StatusOK, "")
	log := must(w.accounts.ListAudit(t.Context(), auth.Owner, auth.AuditArgs{Action: "grant.revoke"})).Entries
	w.equal("the log", log[0].Detail, `"Agent", as a refresh token came a second time, from 127.0.0.1`)
}

func TestRevocation(t *testing.T) {
	w := newWorld(t)
	id := w.client(loopback)
	for _, kind := range []string{"access_token", "refresh_token"} {
		tokens := w.token(w.code(id))
		form := url.Values{"client_id": {id}, "token": {tokens.field(kind)}, "token_type_hint": {"access_token"}}
		w.post(w.browser, revokePath, with(form, "client_id", "client_none")).is(http.StatusUnauthorized, "invalid_client")
		w.post(w.browser, revokePath, with(form, "token", "")).is(http.StatusBadRequest, "invalid_request")
		w.post(w.browser, revokePath, with(form, "client_id", w.client(loopback))).is(http.StatusOK, "")
		w.equal("works after another client's try", w.works(tokens), true)
		for range 2 {
			w.post(w.browser, revokePath, form).is(http.StatusOK, "")
		}
		w.equal("works", w.works(tokens), false)
		w.token(refreshOf(id, tokens)).is(http.StatusBadRequest, "invalid_grant")
	}
}

func TestAClientWithASecretMustShowIt(t *testing.T) {
	w := newWorld(t)
	client := w.register(object{"redirect_uris": []string{loopback}, "token_endpoint_auth_method": "client_secret_basic"}).is(http.StatusCreated, `"client_secret_expires_at":0`)
	id, secret := client.field("client_id"), client.field("client_secret")
	form := w.code(id)
	w.token(form).is(http.StatusUnauthorized, "invalid_client")
	w.token(with(form, "client_secret", "wrong")).is(http.StatusUnauthorized, "invalid_client")
	tokens := w.token(with(form, "client_id", ""), "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(id+":"+secret))).is(http.StatusOK, "")
	w.token(refreshOf(id, tokens)).is(http.StatusUnauthorized, "invalid_client")
	w.token(with(refreshOf(id, tokens), "client_secret", secret)).is(http.StatusOK, "")
}

func TestAClientThatKeepsFailingHoldsUpNoOther(t *testing.T) {
	w := newWorld(t)
	broken, sound := w.client(loopback), w.client(loopback)
	form := with(w.code(broken), "code", "wrong")
	for i := range auth.MaxTokenFailures {
		w.token(form).is(http.StatusBadRequest, "invalid_grant")
		w.token(with(form, "client_id", strings.Repeat("x", i+1))).is(http.StatusUnauthorized, "invalid_client")
	}
	w.equal("says how long", w.token(form).is(http.StatusTooManyRequests, "try again").header.Get("Retry-After") != "", true)
	w.token(with(form, "client_id", "another"), "X-Forwarded-For", "192.0.2.1").is(http.StatusTooManyRequests, "try again")

	tokens := w.token(w.code(sound))
	for range auth.MaxRefreshes - 1 {
		tokens = w.token(refreshOf(sound, tokens)).is(http.StatusOK, "")
	}
	w.token(refreshOf(sound, tokens)).is(http.StatusTooManyRequests, "too many refreshes")
	w.pass(auth.RateWindow)
	w.token(refreshOf(sound, tokens)).is(http.StatusOK, "")
	w.token(w.code(broken)).is(http.StatusOK, "")
}
