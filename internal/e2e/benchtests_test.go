package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"
	"time"

	"rote/internal/testsite"
)

// BenchmarkTests times `rote test` and `playwright test` as whole processes, with the browser's start.
func BenchmarkTests(b *testing.B) {
	const tests, workers = 100, 2
	for _, evidence := range []string{"failures", "all"} {
		b.Run(evidence, func(b *testing.B) {
			site := testsite.New(b)
			url := site.Page("/", benchForm())
			files := object{"environments/bench.json": object{"name": "bench", "baseUrl": url}}
			var want []string
			for n := 1; n <= tests; n++ {
				commands := []object{step("navigate", nil, "/")}
				for _, field := range benchFields {
					commands = append(commands, step("type", by("label", "The "+field), fmt.Sprintf("%s of row %d", field, n)))
				}
				files[fmt.Sprintf("tests/%d.json", n)] = object{"title": fmt.Sprint("Lead ", n), "steps": []object{
					{"action": "Fill in the form", "commands": append(commands, step("select", by("role", "combobox"), "Team"))},
					{"action": "Save", "commands": []object{step("click", by("role", "button:Save"), ""), step("assert", nil, "textContains:Saved")}},
				}}
				want = append(want, benchRecord(n))
			}
			slices.Sort(want)
			dir, checked := projectFiles(b, files), 0
			play := func(command *exec.Cmd) time.Duration {
				took := timed(func() {
					if printed, err := command.CombinedOutput(); err != nil {
						b.Fatalf("%v\n%s", err, printed)
					}
				})
				got := site.Received()[checked:]
				if checked += len(got); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
					b.Fatalf("%s sent %q", command.Path, got)
				}
				return took
			}
			race(b, func() time.Duration {
				return play(roteTest(b, b.TempDir(), dir, "--parallel", strconv.Itoa(workers), "--evidence", evidence))
			}, func() time.Duration {
				command := exec.Command("node", "../../node_modules/playwright/cli.js", "test", "--config", "../../ts/e2e/playwright-test")
				settings := object{"baseURL": url, "executablePath": browserPath(b), "args": testsite.BrowserArgs, "outputDir": b.TempDir(), "workers": workers, "evidence": evidence}
				command.Env = append(os.Environ(), "BENCH="+string(must(json.Marshal(settings))(b)), "BENCH_TESTS="+strconv.Itoa(tests))
				return play(command)
			})
		})
	}
}
