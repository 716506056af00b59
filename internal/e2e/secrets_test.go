package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/pquerna/otp/totp"

	"rote/internal/fault"
	"rote/internal/vault"
)

const (
	// Each spelling of the password, whole or cut, has one of its two words in it. The search for leaks goes by those,
	// and so owes nothing to the masker.
	savedPassword = `Quokka7 "<&>" é/+Wombat`
	savedPIN      = "90210471"
	savedSeed     = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
)

var leak = regexp.MustCompile(`(?i)quok|wombat|` + savedPIN + `|` + savedSeed + `|` + base64.StdEncoding.EncodeToString([]byte("ada:Quokka7 "))[6:])

// homeWithSecrets has a key file from the start, so that no keyring is asked.
func homeWithSecrets(t *testing.T, origin string) string {
	home := t.TempDir()
	writeFile(t, home, vault.KeyFileName, "rote-key-of-a-test")
	for name, value := range map[string]string{"pw": savedPassword, "pin": savedPIN, "seed": savedSeed, "long": strings.Repeat("Quokka7-", 50)} {
		must(vault.New(home).Set(name, value, []string{origin}))(t)
	}
	return home
}

// discreet makes a call whose result must hold no secret and, to show that there was one to hide, does hold a mask.
func (r *rote) discreet(tool string, args object) string {
	r.t.Helper()
	result := r.raw(tool, args)
	if whole := string(must(json.Marshal(result))(r.t)); leak.MatchString(whole) || !strings.Contains(whole, vault.Masked) {
		r.t.Errorf("%s gave %q in %s", tool, leak.FindString(whole), textOf(result))
	}
	return textOf(result)
}

func expectNoLeakIn(t *testing.T, home string) {
	check(t, filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		// Chrome writes some text as UTF-16.
		if found := leak.Find(append(bytes.ReplaceAll(content, []byte{0}, nil), path...)); found != nil {
			t.Errorf("%s holds %s", path, found)
		}
		return err
	}))
}

func with(s, options object) object {
	s["options"] = options
	return s
}

func TestSecretsAreTypedAndNeverShown(t *testing.T) {
	site := stage(t, "gossip")
	home, browser := homeWithSecrets(t, site.Origin), ownBrowser(t, "about:blank")
	r := startRoteIn(t, home, "--cdp", browser)
	r.create(object{"name": "Sign in", "steps": []object{
		step("type", by("label", "Password"), "{{password}}"), with(step("runJs", nil, "return Object.keys(vars)"), object{"name": "seen"}),
	}})
	r.open(site.Origin)
	r.do("console-start", nil)
	r.do("type-text", object{"target": object{"label": "Token"}, "text": "{{secret.pin}}"})
	ran := r.discreet("run_steps", object{"steps": []object{
		with(step("call", nil, "Sign in"), object{"vars": object{"password": "{{secret.pw}}"}}),
		step("click", by("text", "Sign in"), ""),
		step("extract", by("id", "#said"), "said"),
		with(step("extract", by("css", "body"), "markup"), object{"attr": "html"}),
		with(step("extractList", by("css", "a"), "links"), object{"attr": "href"}),
		step("extractTable", by("css", "table"), "table"),
		step("runJs", nil, "return [pw.value, Number(token.value), btoa('ada:' + pw.value)]"),
		step("webhook", nil, site.Origin+"/report"),
		briefly(step("assert", by("id", "#said"), "textEquals:Welcome")),
	}})
	if !strings.Contains(ran, `"seen":[]`) || !strings.Contains(ran, `"said":"Wrong: ***, ***"`) || !strings.Contains(ran, "ASSERTION_FAILED") {
		t.Errorf("the run gave %s", ran)
	}
	if got := site.Await(2); got[0] != savedPassword+" "+savedPIN || leak.MatchString(got[1]) || !strings.Contains(got[1], "Wrong: ***") {
		t.Errorf("the site received %q", got)
	}
	r.discreet("run_steps", object{"steps": []object{step("runJs", nil, "throw new Error(pw.value + token.value)")}})
	r.discreet("run_steps", object{"steps": []object{briefly(step("click", by("css", "p"), ""))}})
	r.do("stop_run", nil)
	r.discreet("console-logs", nil)
	for _, id := range regexp.MustCompile(`"(r\d+)"[^}]*/answer`).FindAllStringSubmatch(r.discreet("network-requests", nil), -1) {
		r.discreet("network-requests", object{"requestId": id[1]})
	}
	r.discreet("tab-click", named("Sign in"))
	r.raw("handle-dialog", object{"accept": true})
	if taught := textOf(r.raw("save_steps", object{"name": "Taught"})); leak.MatchString(taught) || !strings.Contains(taught, "{{secret.pin}}") {
		t.Errorf("save_steps gave %s", taught)
	}

	// A process that has typed nothing masks as much.
	later := startRoteIn(t, home, "--cdp", browser)
	for _, r := range []*rote{r, later} {
		tab := regexp.MustCompile(`"tabId":(\d+)[^}]*/after/`).FindStringSubmatch(r.discreet("tabs-list", nil))
		r.do("tab-activate", object{"tabId": json.Number(tab[1])})
		r.discreet("snapshot", nil)
		r.discreet("snapshot", object{"format": "json"})
		r.discreet("find_elements", object{"description": "try again link"})
		r.discreet("resolve-element", object{"target": object{"selector": "#copy"}})
	}
	expectNoLeakIn(t, home)
}

func TestSecretsGoOnlyToTheirOrigin(t *testing.T) {
	site := stage(t, "origins")
	r := startRoteIn(t, homeWithSecrets(t, site.Origin))
	typing := func(url, value string) object {
		return object{"url": url, "steps": []object{with(step("type", by("label", "Password"), value), object{"pressEnter": true})}}
	}
	for url, says := range map[string]string{site.Cross: site.Cross, site.Origin + "/holds-other": site.Cross, site.Origin + "/sandboxed": "no origin"} {
		if failure := r.run("run_steps", typing(url, "{{secret.pw}}"), "failed: failed").Results[0].Error; failure.Code != fault.Forbidden || !strings.Contains(failure.Message, says) {
			t.Errorf("%s gave %+v", url, failure)
		}
	}
	r.open(site.Cross)
	r.refuses("type-text", object{"target": object{"label": "Password"}, "text": "{{totp(secret.seed)}}"}, fault.Forbidden, "only for "+site.Origin)
	for _, path := range []string{"/leaves", "/loses-focus"} {
		r.run("run_steps", typing(site.Origin+path, "{{secret.long}}"), "waiting_user:")
		r.do("stop_run", nil)
	}
	r.refuses("run_steps", typing(site.Origin, "{{secret.pww}}"), fault.NotFound, "rote secret set pww")
	r.refuses("run_steps", typing(site.Origin, "{{totp(secret.pw)}}"), fault.InvalidArgument, "gives no one-time codes")
	r.refuses("run_steps", typing(site.Cross+"/?{{secret.pw}}", "a"), fault.Forbidden, "can only be typed")
	site.Expect()

	r.run("run_steps", typing(site.Cross+"/holds-own", "1{{secret.pw}}"), "done: done")
	equal(t, "what its own frame got", site.Await(1)[0], "1"+savedPassword)
	check(t, r.stdin.Close())
	check(t, r.wait())
	expectNoLeakIn(t, r.home)
}

func TestOneTimeCodes(t *testing.T) {
	site := stage(t, "boxes")
	r := startRoteIn(t, homeWithSecrets(t, site.Origin), "--isolated")
	r.run("run_steps", object{"url": site.Origin, "steps": []object{step("type", by("css", "input:first-child"), "{{totp(secret.seed)}}")}}, "done: done")
	code := site.Await(1)[0]
	if !totp.Validate(code, savedSeed) {
		t.Errorf("the site got %q at %v", code, time.Now())
	}
	equal(t, "boxes that are not read", strings.Count(r.snapshot(nil), "password filled"), 6)
}

func TestScreenshotsCoverSecrets(t *testing.T) {
	site := stage(t, "inRed")
	r := startRoteIn(t, homeWithSecrets(t, site.Origin), "--isolated")
	tab := r.open(site.Origin)
	inks := func() (red, blue int) {
		picture, _, err := image.Decode(bytes.NewReader(r.raw("screenshot", object{"tabId": tab}).Content[0].(*mcp.ImageContent).Data))
		check(t, err)
		for y := range picture.Bounds().Dy() {
			for x := range picture.Bounds().Dx() {
				if r, g, b, _ := picture.At(x, y).RGBA(); g < 0x4000 && r > 0xc000 && b < 0x4000 {
					red++
				} else if g < 0x4000 && b > 0xc000 && r < 0x4000 {
					blue++
				}
			}
		}
		return red, blue
	}
	r.do("type-text", object{"target": object{"selector": "#typed"}, "text": "{{secret.pw}}"})
	r.do("wait", object{"target": object{"locators": []object{{"kind": "css", "value": "#said", "frame": []string{"#frame"}}}, "hasText": "Wombat"}})
	if red, blue := inks(); red > 0 || blue == 0 {
		t.Errorf("with the secret, %d pixels are red and %d blue", red, blue)
	}
	r.do("type-text", object{"target": object{"selector": "#typed"}, "text": "no secret"})
	if red, _ := inks(); red == 0 {
		t.Error("the cover has stayed")
	}
}
