package macropages

import (
	"image"
	_ "image/jpeg"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/store"
)

// painted gives the shop's form a button of one colour.
func painted(form, colour string) string {
	return strings.Replace(form, "<button", `<button style="padding:20px;border:0;color:`+colour+`;background:`+colour+`"`, 1)
}

var redesigned = strings.NewReplacer(`id="email"`, `id="f2"`, `id="save"`, `id="go"`, "<h1>", "<p>Welcome to the new shop</p><h1>").Replace(plainForm)

// strongest names the one of red, green and blue that a pixel plainly is, if any.
func strongest(picture image.Image, x, y int) string {
	r, g, b, _ := picture.At(x, y).RGBA()
	for name, parts := range map[string][3]uint32{"red": {r, g, b}, "green": {g, r, b}, "blue": {b, r, g}} {
		if parts[0] > 0xb000 && parts[1] < 0x5000 && parts[2] < 0x5000 {
			return name
		}
	}
	return ""
}

func (d *desk) picture(address string) image.Image {
	d.Helper()
	picture, _, err := image.Decode(strings.NewReader(d.open(address).body))
	return must(picture, err)(d)
}

// colourInFrame gives the colour in the middle of the element that a picture marks.
func (d *desk) colourInFrame(address string, spotted *page.Spotted) string {
	d.Helper()
	picture, box := d.picture(address), spotted.Boxes[0]
	scale := float64(picture.Bounds().Dx()) / spotted.Width
	return strongest(picture, int((box.X+box.Width/2)*scale), int((box.Y+box.Height/2)*scale))
}

func (d *desk) runElsewhere(name string) {
	other := d.process()
	id := must(other.Start(d.Context(), jobs.Request{Macro: d.saved(), Vars: macro.Vars{"name": name, "email": "x@example.test"}}))(d)
	must(0, other.WaitEnd(d.Context(), id, -1))(d)
}

func TestRepairsAreReviewedByTheirPictures(t *testing.T) {
	d := newDesk(t)
	address := d.add()
	d.open("/repairs").says("No repair of a macro awaits a review")
	d.shop.show(painted(plainForm, "#f00"))
	d.preview(address, people("Ada")).press("Start the run").ended()
	// The new button is far below the window's edge.
	d.shop.show(strings.Replace(painted(redesigned, "#00f"), "<p><button", `<p style="margin-top:2000px"><button`, 1))
	queue := d.preview(address, people("Bo")).press("Start the run").ended().says("repaired 2 steps").follow("Review the repairs")
	d.expectReceived("Ada", "Bo")
	queue.says("To review 2", "% sure", "found by id “#save”", "same name")

	button, pictures := must(d.jobs.RepairQueue(t.Context(), store.Saved, 0, 1))(t)[0], queue.pictures()
	if len(pictures) != 4 || d.colourInFrame(pictures[0], button.Old) != "red" || d.colourInFrame(pictures[1], button.New) != "blue" {
		t.Fatalf("the frames of %q are not around the old and the new button: %+v and %+v", pictures, button.Old.Boxes[0], button.New.Boxes[0])
	}

	queue.press("Accept the ticked").says("Tick the repairs")
	queue = queue.press("Accept the repair of step 2").says("1 repair accepted", "To review 1")
	queue.set("id", button.ID).press("Undo the ticked").says("1 repair undone")
	if steps := d.saved().Steps; steps[1].Target.Locators[0].Value == "#email" || steps[2].Target.Locators[0].Value != "#save" {
		t.Fatalf("the steps have %s and %s", steps[1].Target, steps[2].Target)
	}
	d.open("/repairs?status=undone").press("Accept the repair of step 3")
	d.open(address+"/step?step=s3").set("locator0", "button:Other").press("Save the step")
	d.open("/repairs?status=accepted").press("Undo the repair of step 3").says("has been edited or repaired since")
}

func TestARunInAHurryTakesNoPictureUntilItRepairs(t *testing.T) {
	d := newDesk(t)
	d.add()
	d.runElsewhere("Ada")
	if _, err := os.Stat(filepath.Join(d.home, "pictures")); err == nil {
		t.Fatal("a row that needed no repair took a picture")
	}
	d.shop.show(redesigned)
	d.runElsewhere("Bo")
	d.expectReceived("Ada", "Bo")
	queue := d.open("/repairs").says("A sketch of where it stood")
	queue.find("svg", "Sketch of the old button Save person")
	var ids []string
	for _, repair := range must(d.jobs.Repairs(t.Context(), 10))(t) {
		ids = append(ids, "id", repair.ID)
	}
	if len(queue.pictures()) != 2 {
		t.Fatalf("the new elements have the pictures %q", queue.pictures())
	}
	queue.set(ids...).press("Accept the ticked").says("2 repairs accepted", "Accepted 2")
}

func TestAPersonApprovesARiskyRepair(t *testing.T) {
	d := newDesk(t)
	address := d.add(typeName, strings.Replace(clickSave, `"target"`, `"options": {"risky": true}, "target"`, 1))
	d.runElsewhere("Ada")
	d.shop.show(painted(redesigned, "#00f"))
	asked := d.preview(address, people("Bo")).press("Start the run").asked().says("Is this the right element?", "only you can", "The button Save person")
	spotted := must(d.jobs.QuestionPicture(t.Context(), asked.runID(), 1))(t)
	if colour := d.colourInFrame(asked.pictures()[0], spotted); colour != "blue" {
		t.Fatalf("the first candidate's frame is around something %q", colour)
	}
	d.expectReceived("Ada")
	asked.press("Use number 1").ended().says("Done 1")
	d.expectReceived("Ada", "Bo")
}

func TestNoPageShowsASavedSecret(t *testing.T) {
	const secret = "tiger-lily-4821"
	d := newDesk(t)
	address := d.add(strings.Replace(typeName, "{{name}}", secret, 1), typeEmail, `{"type": "pause", "value": "Look at {{email}}"}`, clickSave)
	must(driver.Vault().Set("door", secret, []string{strings.TrimSuffix(d.shop.url, "/form")}))(t)
	t.Cleanup(func() { _ = driver.Vault().Delete("door") })
	d.shop.show(`<p style="font:bold 60px monospace"><span style="color:#f00">` + secret + `</span> <span style="color:#00f">public</span></p>` + plainForm)

	preview := d.preview(address, "Email,Password\n"+secret+",hunter22\n").lacks(secret).lacks("hunter22")
	asked := preview.press("Start the run").asked().lacks(secret).lacks("hunter22")
	seen, picture := map[string]bool{}, d.picture(asked.pictures()[0])
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			seen[strongest(picture, x, y)] = true
		}
	}
	if seen["red"] || !seen["blue"] {
		t.Fatalf("the secret is red and the text beside it blue, and the picture has %v", seen)
	}
	run := runPath(asked.press("Continue").ended().runID())

	d.open(address+"/step?step=s1").set("label", "The door").press("Save the step").says("Saved as version 2")
	source := d.open(address + "/source")
	_, form := source.form("Save")
	source.set("source", strings.Replace(form.Get("source"), "The door", "The gate", 1)).press("Save").says("Saved as version 3")
	if step := d.saved().Steps[0]; step.Value != secret || step.Label != "The gate" {
		t.Fatalf("the edits left %+v", step)
	}
	for _, path := range []string{
		run, run + "/rows/1", run + "/results/csv", address, address + "/step?step=s1", address + "/source", address + "/versions/1", address + "/versions/2",
		address + "/export/rote", address + "/export/playwright", address + "/export/recorder",
	} {
		if v := d.open(path).lacks(secret); v.status != 200 {
			t.Errorf("%s has the status %d", path, v.status)
		}
	}
}

func TestATypedPasswordNeverComesBack(t *testing.T) {
	d := newDesk(t)
	address := d.add(strings.Replace(typeName, "{{name}}", "{{password}}", 1), clickSave)
	once := func() *view { return d.open(address+"/run").set("value.password", "hunter22").press("Run once") }
	once().ended().lacks("hunter22").follow("Row 1").lacks("hunter22")
	once().says("same values").lacks("hunter22").set("value.password", "hunter22").press("Send everything again").ended()
	d.expectReceived("hunter22", "hunter22")
}
