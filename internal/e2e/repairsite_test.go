package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/store"
	"rote/internal/testsite"
)

// shop is a site whose one page can be redesigned, with a saved macro that begins there.
type shop struct {
	*rote
	site  *testsite.Site
	serve atomic.Pointer[http.HandlerFunc]
	id    string
	// seen counts what the site had received at the last check.
	seen int
	// failing is the index of the step that is meant to run out of time.
	failing int
}

const shopMenu = `<nav><a href="/home">Home</a> <a href="/orders">Orders</a> <a href="/customers">Customers</a> <a href="/reports">Reports</a>
	<a href="/settings">Settings</a> <a href="/help">Help</a></nav>`

func newShop(t *testing.T, r *rote, markup string, steps ...object) *shop {
	s := &shop{rote: r.in(t), site: testsite.New(t)}
	s.site.Handle("/", func(w http.ResponseWriter, r *http.Request) { (*s.serve.Load())(w, r) })
	s.show(markup)
	if len(steps) > 0 {
		s.id = s.create(object{"name": s.site.Origin, "startUrl": s.site.Origin + "/", "steps": steps})
	}
	return s
}

func (s *shop) handle(serve http.HandlerFunc) { s.serve.Store(&serve) }

// show serves the pages in turn, and the last one from then on.
func (s *shop) show(pages ...string) {
	var loads atomic.Int64
	s.handle(func(w http.ResponseWriter, _ *http.Request) {
		s.site.WritePage(w, shopMenu+pages[min(int(loads.Add(1)), len(pages))-1])
	})
}

// play runs the macro once, or for each name.
func (s *shop) play(want string, names ...string) report {
	s.t.Helper()
	args := object{"id": s.id}
	if names != nil {
		args["data"] = namedRows(names)
	}
	return s.run("run_macro", args, want)
}

func namedRows(names []string) (rows []object) {
	for _, name := range names {
		rows = append(rows, object{"name": name})
	}
	return rows
}

// learn runs the macro on the page as it is, and then redesigns that.
func (s *shop) learn(redesigned ...string) *shop {
	s.t.Helper()
	equal(s.t, "repairs before the redesign", s.play("done: done", "First").Repairs, 0)
	s.seen = len(s.site.Received())
	s.show(redesigned...)
	return s
}

func (s *shop) received(want ...string) {
	s.t.Helper()
	got := s.site.Received()[s.seen:]
	s.seen += len(got)
	equal(s.t, "what the site received", strings.Join(got, " | "), strings.Join(want, " | "))
}

type offered struct {
	Name       string
	Confidence float64
	Reasons    []string
	Risky      bool
}

// hurry gives the failing step little time in the runs that begin before restore is called.
func (s *shop) hurry() (restore func()) {
	update := func(timeoutMs int) (old int) {
		steps := s.saved().Steps
		old, steps[s.failing].Options.TimeoutMs = steps[s.failing].Options.TimeoutMs, timeoutMs
		s.do("update_macro", object{"id": s.id, "steps": steps})
		return old
	}
	old := update(400)
	return func() { update(old) }
}

// fails runs the macro for each name with no one to ask, and gives the first row's error.
func (s *shop) fails(names ...string) *player.StepError {
	s.t.Helper()
	defer s.hurry()()
	got := call[report](s.rote, "run_macro", object{"id": s.id, "onError": "skipRow", "data": namedRows(names)})
	if got.Counts.Done > 0 || len(got.Results) != len(names) {
		s.t.Fatalf("the run gave %q, though each row must fail", got.outline())
	}
	return got.Results[0].Error
}

// asks runs the macro until a question, which stays open.
func (s *shop) asks(code fault.Code, says string) []offered {
	s.t.Helper()
	defer s.hurry()()
	asked := s.play("waiting_user:", "Ana").NeedsUser
	if asked.Code != code || !strings.Contains(asked.Message, says) {
		s.t.Fatalf("the run asked %s: %s\nwant %s with %q", asked.Code, asked.Message, code, says)
	}
	if asked.Candidates == nil {
		return nil
	}
	return convert[[]offered](s.t, asked.Candidates)
}

// balks is asks for a run that is then stopped, and has sent nothing.
func (s *shop) balks(code fault.Code, says string) {
	s.t.Helper()
	s.asks(code, says)
	equal(s.t, "repairs", call[report](s.rote, "stop_run", nil).Repairs, 0)
	s.received()
}

// repairs lists the macro's repairs, newest first.
func (s *shop) repairs() (own []store.Repair) {
	for _, r := range call[struct{ Repairs []store.Repair }](s.rote, "list_repairs", nil).Repairs {
		if r.MacroID == s.id {
			own = append(own, r)
		}
	}
	return own
}

// hasRepairs takes each as "step solver status".
func (s *shop) hasRepairs(want ...string) {
	s.t.Helper()
	var got []string
	for _, r := range s.repairs() {
		got = append(got, fmt.Sprint(r.Step, " ", r.Solver, " ", r.Status))
	}
	equal(s.t, "repairs", strings.Join(got, ", "), strings.Join(want, ", "))
}

// storesNoSecret looks in the database, with its log.
func (s *shop) storesNoSecret() {
	for _, name := range []string{store.FileName, store.FileName + "-wal"} {
		expectNoLeakIn(s.t.(*testing.T), filepath.Join(s.home, name))
	}
}

type savedMacro struct {
	Version int
	Steps   []macro.Step
}

func (s *shop) saved() savedMacro { return call[savedMacro](s.rote, "get_macro", object{"id": s.id}) }

func form(fields ...string) string {
	return `<form action="/submit" method="post">` + strings.Join(fields, "") + `</form>`
}

func field(label, attributes string) string {
	return fmt.Sprintf(`<p><label>%s <input %s></label></p>`, label, attributes)
}

func button(name, attributes string) string {
	return fmt.Sprintf(`<button name="did" value="%[1]s" %[2]s>%[1]s</button> `, name, attributes)
}

func clickOn(selector string) object { return step("click", by("css", selector), "") }

// clickForAWhile is for a step that runs out of time, and at another try must have enough for a page to load.
func clickForAWhile(selector string) object {
	return with(clickOn(selector), object{"timeoutMs": 2000})
}

var (
	contactBefore = form(field("Name", `id="a" name="n"`), field("City", `id="b" name="c"`), button("Save", `id="go"`))
	contactAfter  = `<main>` + form(field("City", `name="city"`), field("Name", `name="name"`), button("Close", ""), button("Save", "")) + `</main>`
)

func contactSteps() []object {
	return []object{step("type", by("css", "#a"), "{{name}}"), clickOn("#go"), step("assert", nil, "textContains:Saved")}
}
