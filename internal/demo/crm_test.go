package demo

import (
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"reflect"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"rote/internal/fault"
)

func TestMain(m *testing.M) {
	// After a body that was too large, net/http sleeps for half a second before it drops the connection.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("net/http.(*conn).closeWriteAndWait"))
}

func start(t *testing.T) *CRM {
	t.Helper()
	crm, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := crm.Close(); err != nil {
			t.Error(err)
		}
	})
	return crm
}

// An answer is the page at which a request ended, after any redirect.
type answer struct {
	status     int
	path, html string
}

// send makes a GET, or a POST when there is a body. Headers come as a name and a value in turn.
func send(t *testing.T, address, body string, headers ...string) answer {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	if err != nil {
		t.Error(err)
		return answer{}
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return answer{}
	}
	defer response.Body.Close()
	html, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	return answer{response.StatusCode, response.Request.URL.Path, string(html)}
}

func (a answer) want(t *testing.T, status int, parts ...string) {
	t.Helper()
	if a.status != status {
		t.Errorf("%s has status %d; want %d", a.path, a.status, status)
	}
	for _, part := range parts {
		if !strings.Contains(a.html, part) {
			t.Errorf("%s lacks %q", a.path, part)
		}
	}
}

func (a answer) wantNo(t *testing.T, part string) {
	t.Helper()
	if strings.Contains(a.html, part) {
		t.Errorf("%s holds %q", a.path, part)
	}
}

// form gives a sound form with some fields replaced, given as a name and a value in turn.
func form(fields ...string) string {
	values := url.Values{"name": {"Ada Okafor"}, "email": {"ada@example.test"}, "plan": {"Team"}}
	for i := 0; i < len(fields); i += 2 {
		values.Set(fields[i], fields[i+1])
	}
	return values.Encode()
}

func TestALeadIsSavedConfirmedAndListed(t *testing.T) {
	crm := start(t)
	send(t, crm.URL(), "").want(t, http.StatusOK, "Save lead", "No leads yet")

	saved := send(t, crm.URL()+"/leads/new", form("name", " Zoë Müller ", "company", "A, B", "phone", "(202) 555-0143",
		"newsletter", "on", "notes", "one\r\ntwo"))
	saved.want(t, http.StatusOK, "Lead saved as L-1001", ">ZM<")
	if saved.path != "/leads/L-1001" {
		t.Errorf("the form led to %s", saved.path)
	}
	send(t, crm.URL()+"/leads/new", form()).want(t, http.StatusOK, "Lead saved as L-1002")

	want := []Lead{
		{"L-1001", "Zoë Müller", "ada@example.test", "A, B", "(202) 555-0143", "Team", true, "one\ntwo"},
		{Reference: "L-1002", Name: "Ada Okafor", Email: "ada@example.test", Plan: "Team"},
	}
	if got := crm.Leads(); !reflect.DeepEqual(got, want) {
		t.Errorf("Leads = %+v\nwant %+v", got, want)
	}
	// A macro's assertion on "Lead saved" would mean nothing if any other page said so.
	for _, path := range []string{"/leads", "/leads/new", "/leads/L-1001"} {
		page := send(t, crm.URL()+path, "")
		page.want(t, http.StatusOK, "Zoë Müller", "Ada Okafor")
		page.wantNo(t, "Lead saved")
	}
	send(t, crm.URL()+"/leads/L-1003", "").want(t, http.StatusNotFound, "No lead has the reference L-1003")
}

func TestABadFieldIsMarkedAndTheRestKept(t *testing.T) {
	crm := start(t)
	for _, bad := range [][2]string{
		{"name", " "}, {"name", strings.Repeat("é", maxLineChars+1)},
		{"email", ""}, {"email", "ada"}, {"email", "Ada <ada@example.test>"},
		{"phone", "call me"}, {"plan", ""}, {"plan", "Gold"}, {"notes", strings.Repeat("x", maxNotesChars+1)},
	} {
		page := send(t, crm.URL()+"/leads/new", form("company", "Kept", "newsletter", "on", bad[0], bad[1]))
		page.want(t, http.StatusUnprocessableEntity, `id="`+bad[0]+`-problem"`, `value="Kept"`, `"checkbox" checked`)
		if marked := strings.Count(page.html, `aria-invalid="true"`); marked != 1 {
			t.Errorf("a bad %s marks %d fields", bad[0], marked)
		}
	}
	if leads := crm.Leads(); len(leads) != 0 {
		t.Errorf("saved %+v", leads)
	}
}

func TestBadRequestsSaveNothing(t *testing.T) {
	crm := start(t)
	address := crm.URL() + "/leads/new"
	send(t, address, form("notes", strings.Repeat("x", maxRequestBytes))).want(t, http.StatusRequestEntityTooLarge, "64 KiB")
	send(t, address, form()+"&notes=%zz").want(t, http.StatusBadRequest, "could not be read")
	send(t, address, form(), "Sec-Fetch-Site", "cross-site").want(t, http.StatusForbidden)
	if leads := crm.Leads(); len(leads) != 0 {
		t.Errorf("saved %+v", leads)
	}
}

func TestMarkupStaysText(t *testing.T) {
	crm := start(t)
	const markup = `"></textarea><em>`
	pages := []answer{
		send(t, crm.URL()+"/leads/new", form("name", markup, "notes", markup, "plan", "")),
		send(t, crm.URL()+"/leads/new", form("name", markup, "company", markup, "notes", markup)),
		send(t, crm.URL()+"/leads", ""),
	}
	for _, page := range pages {
		page.wantNo(t, "<em>")
		if !strings.Contains(page.html, "&lt;em&gt;") {
			t.Errorf("%s lost the text", page.path)
		}
	}
}

func TestAFullCRMRefuses(t *testing.T) {
	crm := start(t)
	for range maxLeads - 1 {
		crm.save(Lead{Name: "Filler"})
	}
	last := send(t, crm.URL()+"/leads/new", form())
	last.want(t, http.StatusOK, "Lead saved as L-6000")
	if shown := strings.Count(last.html, "<li "); shown != recentLeads {
		t.Errorf("%d recent leads are shown; want %d", shown, recentLeads)
	}
	send(t, crm.URL()+"/leads/new", form()).want(t, http.StatusInsufficientStorage, "full at 5000 leads")
	if count := len(crm.Leads()); count != maxLeads {
		t.Errorf("%d leads are kept", count)
	}
}

func TestLeadsSavedAtOnceGetTheirOwnReferences(t *testing.T) {
	crm := start(t)
	const count = 16
	var group sync.WaitGroup
	for range count {
		group.Go(func() { send(t, crm.URL()+"/leads/new", form()).want(t, http.StatusOK) })
	}
	group.Wait()
	references := map[string]bool{}
	for _, lead := range crm.Leads() {
		references[lead.Reference] = true
	}
	if len(references) != count {
		t.Errorf("the references are %v", references)
	}
}

func TestStartAt(t *testing.T) {
	first := start(t)
	addr := strings.TrimPrefix(first.URL(), "http://")
	if _, err := StartAt(netip.MustParseAddrPort(addr).Port()); !fault.Is(err, fault.Conflict) || !strings.Contains(err.Error(), addr) {
		t.Errorf("on a port in use: %v", err)
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	second, err := StartAt(netip.MustParseAddrPort(addr).Port())
	if err != nil {
		t.Fatalf("Close did not free the port: %v", err)
	}
	defer second.Close()
	if second.URL() != first.URL() {
		t.Errorf("URL = %s; want %s", second.URL(), first.URL())
	}
}
