package macropages

import (
	"bufio"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/xuri/excelize/v2"

	"rote/internal/jobs"
	"rote/internal/sheet"
	"rote/internal/store"
)

func TestAFileIsMatchedTriedAndRun(t *testing.T) {
	d := newDesk(t)
	v := d.preview(d.add(), "Who;Team\nJos\xe9;a\nZo\xeb;b\nAda;c\n").says("not UTF-8").lacks("--encoding").lacks("Start the run")
	v = v.set("encoding", "windows-1252").press("Update the preview").says("3 rows", "no column called “name” or “email”")
	v.press("Start the run").says(`no column for "name"`)
	v = v.set("source.name", "column:Who", "value.email", "desk@example.test", "rows", "2-").press("Update the preview").says("José").lacks("missing")
	v.set("parallel", "many").press("Start the run").says("“Rows at once” must be a whole number")

	dry := v.press("Dry run").ended().says("stopped here", "Zoë")
	if pictures := dry.pictures(); len(pictures) != 1 || !strings.HasPrefix(d.open(pictures[0]).body, "\x89PNG") {
		t.Fatalf("the dry run shows the pictures %q", pictures)
	}
	d.expectReceived()

	run := dry.follow("Go on with this file").set("parallel", "2").press("Start the run").ended().says("Done 2")
	d.expectReceived("Zoë", "Ada")
	run.follow("Download results as CSV").says("Who,Team,status", "José,a,not run", "Zoë,b,done")
	book := must(excelize.OpenReader(strings.NewReader(run.follow("Download results").body)))(t)
	if cell := must(book.GetCellValue(book.GetSheetName(0), "C4"))(t); cell != "done" {
		t.Fatalf("the workbook has %q for the last row", cell)
	}
}

func TestAWorkbookAsksForItsSheet(t *testing.T) {
	d, book := newDesk(t), excelize.NewFile()
	for sheetName, name := range map[string]string{"Sheet1": "Old", "March": "New"} {
		must(book.NewSheet(sheetName))(t)
		must(0, book.SetSheetRow(sheetName, "A1", &[]string{"Name", "E-mail"}))(t)
		must(0, book.SetSheetRow(sheetName, "A2", &[]string{name, "a@example.test"}))(t)
	}
	v := d.open(d.add()+"/run").attach("people.xlsx", must(book.WriteToBuffer())(t).String()).press("Preview the file").says("more than one of its sheets")
	v.find("option", "March")
	v.set("sheet", "March").press("Update the preview").press("Start the run").ended()
	d.expectReceived("New")
}

func TestOnePageStartsOneRun(t *testing.T) {
	d := newDesk(t)
	address := d.add()
	v := d.preview(address, people("Ada", "Slow"))
	var presses sync.WaitGroup
	ids := make([]string, 4)
	for i := range ids {
		presses.Go(func() { ids[i] = v.press("Start the run").runID() })
	}
	presses.Wait()
	<-d.shop.arrived
	d.preview(address, people("Bo")).press("Start the run").says("is running already")
	close(d.shop.released)
	// As a reload of the form's answer does, when the run is long over.
	again := d.open(runPath(ids[0])).ended()
	if id := v.press("Start the run").runID(); id != again.runID() || len(d.runs()) != 1 {
		t.Fatalf("the presses led to %q and %s, and there are %d runs", ids, id, len(d.runs()))
	}
	d.expectReceived("Ada", "Slow")
}

func TestRowsThatWereSentAreAskedAbout(t *testing.T) {
	d := newDesk(t)
	address := d.add()
	d.shop.answers["Bo"] = http.StatusUnprocessableEntity
	first := d.preview(address, people("Ada", "Bo", "Cy")).press("Start the run").ended().says("Done 2 Failed 1")

	// The file has been sorted, made longer, and given a column.
	other := "Note,Email,Name\nx,di@example.test,Di\nx,cy@example.test,Cy\nx,bo@example.test,Bo\nx,ada@example.test,Ada\n"
	question := d.preview(address, other).press("Start the run").says("have sent 2 of these 4 rows")
	d.expectReceived("Ada", "Bo", "Cy")
	question.press("Run only the other 2 rows").ended().says("Done 2 Failed 0")
	question.press("Send everything again").ended()
	d.expectReceived("Ada", "Bo", "Cy", "Di", "Bo")

	first.follow("Retry the failed rows").press("Run them again").says("has sent row 2 from another file")
	d.preview(address, people("Ada")).press("Start the run").lacks("Run only the other").press("Send everything again").ended()
	d.expectReceived("Ada", "Bo", "Cy", "Di", "Bo", "Ada")
}

func TestARunOfAnotherProcessIsFollowedStoppedAndResumed(t *testing.T) {
	d := newDesk(t)
	address, other := d.add(), d.process()
	rows := sheet.Inline([]string{"Name", "Email"}, [][]string{{"Ada", "ada@example.test"}, {"Slow", "slow@example.test"}, {"Cy", "cy@example.test"}})
	id := must(other.Start(t.Context(), jobs.Request{Macro: d.saved(), Rows: rows}))(t)
	<-d.shop.arrived
	d.open("/macros").says("“Add people” is running")
	live := d.open(runPath(id)).says("Done 1", "Row 2 sending Slow")

	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, d.url+runPath(id), nil))(t)
	request.Header.Set("Accept", "text/event-stream")
	stream := must(http.DefaultClient.Do(request))(t) //nolint:bodyclose // It is closed below.
	defer stream.Body.Close()
	live.press("Stop").says("stopping", "Stop at once")
	close(d.shop.released)
	var last string
	lines := bufio.NewScanner(stream.Body)
	for lines.Buffer(nil, 1<<20); lines.Scan() && lines.Text() != "event: end"; {
		if strings.HasPrefix(lines.Text(), "data:") {
			last = lines.Text()
		}
	}
	if !strings.Contains(last, "Resume") {
		t.Fatalf("the stream ended with %s", last)
	}
	stopped := live.ended().says("stopped", "Done 2 Failed 0 Unknown 0")
	d.expectReceived("Ada", "Slow")

	d.preview(address, people("Ada", "Slow", "Cy")).press("Start the run").says("have sent 2 of these 3 rows", "unfinished")
	stopped.press("Resume").ended().says("Done 3")
	stopped.press("Resume").says("did nothing")
	d.expectReceived("Ada", "Slow", "Cy")
}

func TestUnknownAndFailedRowsAreSentAgainOnlyOnAWord(t *testing.T) {
	d := newDesk(t)
	address := d.add()
	d.shop.answers = map[string]int{"Ada": http.StatusBadGateway, "Bo": http.StatusBadGateway, "Cy": http.StatusUnprocessableEntity}
	run := d.preview(address, people("Ada", "Bo", "Cy")).set("key", "Email").press("Start the run").ended().says("Done 0 Failed 1 Unknown 2")
	run.follow("Unknown").says("Row 1 unknown Ada", "Row 2 unknown Bo").lacks("Row 3")
	early := run.follow("Settle the unknown rows")

	run.follow("Retry the failed rows").says("1 of them had already clicked").press("Run them again").ended().says("Done 1 Failed 0 Unknown 2")
	early.set("row", "1").press("On the site").says("did nothing", "Unknown 2")
	d.expectReceived("Ada", "Bo", "Cy", "Cy")

	unknown := d.open(runPath(run.runID(), "unknown"))
	unknown.press("On the site").says("Tick the rows")
	unknown.set("row", "1", "row", "3").press("On the site").says("Not all of those rows are unknown")
	unknown = unknown.set("row", "1").press("On the site").says("1 row marked as sent", "Done 2").follow("Settle the unknown rows")

	sure := unknown.set("row", "2").press("Not on the site").says("have it twice").press("Send it again").says("Send 1 row again?")
	d.expectReceived("Ada", "Bo", "Cy", "Cy")
	d.shop.answers["Bo"] = http.StatusBadGateway
	sure = sure.set("looked", "on")
	sure.press("Send it again").ended().says("Unknown 1")
	// The row is unknown again, but what the person has seen was before this try.
	sure.press("Send it again").says("did nothing")
	d.open(runPath(run.runID(), "unknown")).set("row", "2").press("On the site").says("Done 3")
	if status := d.runs()[0].Status; status != store.Done {
		t.Fatalf("with every row done, the run is %s", status)
	}

	// The next file begins with the same key, which remembers the person's word.
	d.preview(address, "Name,Email\nAda Renamed,ada@example.test\nBo,bo@example.test\nDi,di@example.test\n").press("Start the run").ended().says("Done 1", "Skipped 2")
	d.expectReceived("Ada", "Bo", "Cy", "Cy", "Bo", "Di")
}

func TestEachKindOfQuestionIsAnswered(t *testing.T) {
	d := newDesk(t)
	d.shop.show(strings.Replace(plainForm, "<form", `<form onsubmit="return (this.name.value += prompt('Which desk?'))"`, 1))
	address := d.add(
		`{"type": "pause", "value": "Fetch the list."}`, `{"type": "prompt", "value": "name", "options": {"question": "Who is it?"}}`, typeName,
		`{"type": "hover", "target": {"locators": [{"kind": "css", "value": ".nowhere"}]}, "options": {"timeoutMs": 50}}`, clickSave)
	paused := d.open(address+"/run").press("Run once").asked().says("has paused", "Fetch the list.")
	d.open("/macros").says("is waiting for you")
	if pictures := paused.pictures(); len(pictures) != 1 || !strings.HasPrefix(d.open(pictures[0]).body, "\xff\xd8") {
		t.Fatalf("the question shows the pictures %q", pictures)
	}
	prompt := paused.press("Continue").asked().says("Who is it?")
	paused.press("Skip this row").says("answered already")
	lost := prompt.set("value", "<Ada>").press("Continue").asked().says("cannot find an element", "Step 4: Hover over .nowhere")
	dialog := lost.press("Try again").asked().press("Skip this step").asked().says("The page is asking", "Which desk?")
	dialog.set("value", " at 7").press("Answer OK").ended().says("Done 1")
	d.expectReceived("<Ada> at 7")
}

func TestALoginThatRunsOutIsAskedAbout(t *testing.T) {
	d := newDesk(t)
	address := d.add()
	d.open(address+"/settings").set("signedOutWhen", "?login").press("Save")
	d.shop.show(`<script>location.search || location.replace("?login")</script>Sign in`)
	out := d.preview(address, people("Ada")).press("Start the run").asked().says("Your login has run out", "no window")
	d.shop.show(plainForm)
	out.press("I have signed in").ended().says("Done 1")
	d.expectReceived("Ada")
}
