package executor

import (
	"testing"

	"rote/internal/suite"
)

// BenchmarkExecute times a short test, with as many side by side as there are cores. It has no fingerprints, and so takes them all.
func BenchmarkExecute(b *testing.B) {
	site := newBench(b)
	site.Page("/", `<h1>New contact</h1><form method="post" action="/submit"><input name="name"><input name="email"><button>Save</button></form>`)
	job := site.job(list(open("/"), cmd("type", "[name=name]", "Ada"), cmd("type", "[name=email]", "ada@example.com"), click("button"), says("Saved")))
	site.passes(job)
	all, secret, bare := job, withSecret(job), job
	all.Evidence, secret.Evidence, bare.NoRepair = suite.Everything, suite.Everything, true
	for _, each := range []struct {
		name string
		job  suite.Job
	}{{"no-repair", bare}, {"failures", job}, {"all", all}, {"all-with-secrets", secret}} {
		b.Run(each.name, func(b *testing.B) {
			b.RunParallel(func(tests *testing.PB) {
				for tests.Next() {
					if result := site.Execute(b.Context(), each.job); result.Error != nil {
						b.Error(result.Error.Message)
					}
				}
			})
		})
	}
}
