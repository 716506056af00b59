package workspace

import (
	"fmt"
	"testing"

	"rote/internal/macro"
	"rote/internal/suite"
)

// BenchmarkTenThousandTests is the source of the figures in docs/workspace.md.
func BenchmarkTenThousandTests(b *testing.B) {
	const count = 10_000
	p := newProject()
	tests := make([]BundledTest, count)
	for i := range tests {
		tests[i].Folder = []string{fmt.Sprint("Area ", i%10), fmt.Sprint("Feature ", i%100)}
		tests[i].Test = suite.Test{Title: fmt.Sprintf("Kunde %05d ändert die Größe", i), Tags: []string{"all", fmt.Sprint("team-", i%20)}}
		for step := range 5 {
			tests[i].Steps = append(tests[i].Steps, suite.Step{
				Action: fmt.Sprintf("Open order %d and choose the size in row %d", i, step), Expected: "The basket shows the new size and the same price",
				Commands: []macro.Step{click(fmt.Sprint("Size ", i))},
			})
		}
	}
	imported := must(p.Import(ctx, Owner, ImportArgs{ProjectID: p.ProjectID, Bundle: Bundle{Tests: tests}})).Changes
	late := Page{Limit: 995}
	for range 10 {
		late.Cursor = must(p.ListTests(ctx, Owner, ListTestsArgs{ProjectRef: p.ProjectRef, Page: late})).NextCursor
	}
	for _, c := range []struct {
		name string
		args ListTestsArgs
		want int
	}{
		{"first page", ListTestsArgs{}, 50}, {"last page", ListTestsArgs{Page: Page{Cursor: late.Cursor}}, 50},
		{"folder", ListTestsArgs{FolderID: imported[1].ID}, 50}, {"tag", ListTestsArgs{Tag: "team-7"}, 50}, {"tag of all", ListTestsArgs{Tag: "all"}, 50},
		{"text in all", ListTestsArgs{Text: "GRÖSSE"}, 50}, {"text in one", ListTestsArgs{Text: "ORDER 9999 "}, 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if found := len(p.titles(c.args)); found != c.want {
					b.Fatalf("found %d", found)
				}
			}
		})
	}
	b.Run("list tags", func(b *testing.B) {
		for b.Loop() {
			must(p.ListTags(ctx, Owner, ProjectPage{ProjectRef: p.ProjectRef}))
		}
	})
	b.Run("quality input", func(b *testing.B) {
		for b.Loop() {
			must(p.QualityInput(ctx, Owner, TestRef{imported[len(imported)-1].ID}))
		}
	})
	b.Run("run of all", func(b *testing.B) {
		for b.Loop() {
			p.run()
		}
	})
}
