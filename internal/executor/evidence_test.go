package executor

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/suite"
)

// watch has the browser play a film to its end, and gives the colour at one point as it changes.
func (b *bench) watch(film []byte) string {
	b.Handle("/film", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "video/webm")
		_, _ = w.Write(film)
	})
	b.Page("/cinema", `<video muted></video><script>
		const video = document.querySelector("video"), canvas = new OffscreenCanvas(1, 1).getContext("2d");
		const next = (event) => new Promise((resolve, reject) => { video.addEventListener(event, resolve); video.onerror = () => reject(video.error.message) });
		async function watch() {
			video.src = URL.createObjectURL(await (await fetch("/film")).blob());
			await next("loadeddata");
			const seen = [];
			for (let at = 0.1; at < video.duration; at += 0.25) {
				video.currentTime = at;
				await next("seeked");
				canvas.drawImage(video, 20, 20, 1, 1, 0, 0, 1, 1);
				const colour = [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((part) => part > 127 ? "f" : "0").join("");
				if (colour !== seen.at(-1)) seen.push(colour);
			}
			video.currentTime = 0;
			video.playbackRate = 16;
			await Promise.all([next("ended"), video.play()]);
			return seen.join(" ");
		}
	</script>`)
	return fmt.Sprint(b.passes(b.job(list(open("/cinema"), cmd("runJs", "", "return watch()", `"timeoutMs": 60000`)))).Vars["result"])
}

func TestEvidence(t *testing.T) {
	b := newBench(t)
	b.Page("/", `<body style="background:#f00"><button style="margin:99px" onclick="document.body.style.background = '#00f'; console.error('gone blue'); fetch('/answer?status=418')">Go</button>`)
	b.Page("/green", `<body style="background:#0f0"><h1 style="margin:99px">Green</h1>`)
	job := b.job(list(open("/"), click("button")), list(cmd("viewport", "", "600x400"), open("/green"), cmd("assert", "h1", "textEquals:Green"), cmd("screenshot", "", "mine")))
	job.Evidence = suite.Everything
	result := b.passes(job)
	for _, m := range result.Timeline {
		if !slices.ContainsFunc(result.Artifacts, func(a suite.Artifact) bool { return a.Name == m.Screenshot && a.Kind == "screenshot" }) {
			t.Errorf("%s has no screenshot", describe(m.Place))
		}
	}
	check := result.Timeline[4]
	expectIn(t, check.Expected, "Green")
	expectIn(t, check.Actual, "Green")
	expect(t, check.URL, b.Origin+"/green")
	expect(t, result.Artifacts[len(result.Artifacts)-1].Name, "mine.png")
	var timeline []suite.Moment
	expect(t, json.Unmarshal(b.artifact(result, "timeline"), &timeline), nil)
	expect(t, show(timeline), show(result.Timeline))
	expectIn(t, string(b.artifact(result, "console")), "gone blue")
	expectIn(t, string(b.artifact(result, "network")), `"status": 418`)
	// A page that is slow to load is white at first.
	expect(t, strings.ReplaceAll(b.watch(b.artifact(result, "video")), "fff ", ""), "f00 00f 0f0")
}

func TestALongTestHasABoundedResult(t *testing.T) {
	b := newBench(t)
	job := b.job(list(cmd("loop", "", fmt.Sprint(maxMoments+5)), cmd("setVar", "", "{{$index}}", `"name": "n"`), cmd("endLoop", "", "")), list(cmd("assert", "", "that:{{n}} == 0")))
	job.Case.Preconditions = []suite.Action{b.action("Large", cmd("setVar", "", strings.Repeat("x", maxVarBytes+1), `"name": "large"`))}
	result := b.ends(job, suite.Failed, fault.AssertionFailed, "step 2")
	expect(t, fmt.Sprint(result.Vars), "map[large:(16385 bytes, left out) n:2005]")
	expect(t, len(result.Timeline), maxMoments+1)
	expect(t, result.Timeline[maxMoments].Status, suite.Failed)
	expectIn(t, fmt.Sprint(result.Warnings), "leaves out 6 commands")
}

const token = "tr0ub4dor & <horse>"

func withSecret(job suite.Job) suite.Job {
	job.Environment.Variables = []suite.Variable{{Key: "token", Value: token, Secret: true}}
	return job
}

func TestSecretsAreMasked(t *testing.T) {
	b := newBench(t)
	// The point that is watched lies in the text, which is red unless it is covered.
	b.Page("/", `<body style="margin:0"><div style="font:60px/1 monospace;color:#f00;height:70px;white-space:nowrap" id="echo"></div><input style="color:#f00">
		<button onclick="const v = document.querySelector('input').value; echo.textContent = v; console.log(v); location.hash = v;
			fetch('/report?q=' + encodeURIComponent(v), {method: 'POST', body: v}); throw new Error(btoa(v))">Go</button>`)
	job := withSecret(b.job(list(cmd("type", "input", "{{token}}"), click("button"), cmd("extract", "#echo", "echo"),
		cmd("runJs", "", `await fetch("/report", {method: "POST", body: Object.keys(vars)})`), cmd("webhook", "", "%ORIGIN%/report"),
		cmd("assert", "#echo", "textEquals:Welcome", `"timeoutMs": 700`))))
	job.Evidence = suite.Everything
	result := b.ends(job, suite.Failed, fault.AssertionFailed, `"***"`)
	expect(t, fmt.Sprintf("%q", b.Received()), fmt.Sprintf("%q", []string{token, "echo", `{"echo":"***","result":null}`}))
	texts := show(result)
	for _, a := range result.Artifacts {
		texts += string(must(os.ReadFile(a.Path))(t))
	}
	for _, form := range []string{"tr0ub4dor", url.QueryEscape(token), "dHIwdWI0ZG9y"} {
		if strings.Contains(texts, form) {
			t.Errorf("the evidence holds %s", form)
		}
	}
	picture := must(png.Decode(bytes.NewReader(b.artifact(result, "failure"))))(t)
	for y := range 120 {
		for x := range picture.Bounds().Dx() {
			if r, g, _, _ := picture.At(x, y).RGBA(); r > 0xc000 && g < 0x4000 {
				t.Fatalf("the failure's picture shows the secret at %d, %d", x, y)
			}
		}
	}
	expect(t, b.watch(b.artifact(result, "video")), "fff 000")
}

func TestSecretsGoOnlyToTheirOrigins(t *testing.T) {
	b := newBench(t)
	b.Page("/", `<form method="post" action="/submit"><input name="t"></form>`)
	job := withSecret(b.job(list(open("%CROSS%/"), cmd("type", "input", "{{token}}", `"pressEnter": true`))))
	b.ends(job, suite.Failed, fault.Forbidden, "environment's origins")
	b.ends(withSecret(b.job(list(tell("{{token}}")))), suite.Failed, fault.Forbidden, "can only be typed")
	b.Expect()
	job.Environment.Origins = []string{b.Cross}
	b.passes(job)
	b.Expect("t=" + token)
}
