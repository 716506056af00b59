package tester

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/report"
	"rote/internal/suite"
	"rote/internal/workspace"
)

func titles(p *Plan) (all []string) {
	for _, task := range p.Tasks {
		all = append(all, task.Job.Case.Title)
	}
	return all
}

func TestFilesAndWorkspaceGiveTheSameSelectionsAndShards(t *testing.T) {
	h, dir := newHome(t), shop(t, "a", "B", "Cart/c", "Cart/Coupons/d", "Cartography/e", "f", "g")
	put(t, dir, "tests/0.json", strings.Replace(testFile("tagged", "t"), "{", `{"tags": ["Smoke"],`, 1))
	put(t, dir, "tests/m.json", `{"title": "manual", "steps": [{"action": "Look"}]}`)
	h.push(dir)
	both := func(s Selection) []string {
		stored := titles(must(h.Plan(t.Context(), s))(t))
		s.Dir = dir
		equal(t, fmt.Sprintf("%+v from files", s), fmt.Sprint(titles(must(h.Plan(t.Context(), s))(t))), fmt.Sprint(stored))
		return stored
	}
	equal(t, "a folder", fmt.Sprint(both(Selection{Folder: "cart"})), "[c d]")
	equal(t, "a tag", fmt.Sprint(both(Selection{Tag: "smoke"})), "[tagged]")
	equal(t, "a title", fmt.Sprint(both(Selection{Title: "G"})), "[g tagged]")
	for count := 1; count <= 10; count++ {
		var all []string
		for index := range count {
			shard := both(Selection{Shard: Shard{index + 1, count}})
			if all = append(all, shard...); len(shard) > 9/count+1 {
				t.Errorf("a shard of %d has %v", count, shard)
			}
		}
		slices.Sort(all)
		equal(t, fmt.Sprint(count, " shards"), fmt.Sprint(all), "[B a c d e f g manual tagged]")
	}
	for _, from := range []string{"", dir} {
		_, err := h.Plan(t.Context(), Selection{Dir: from, Tag: "smok"})
		refused(t, err, fault.NotFound, "smok")
		_, err = h.Plan(t.Context(), Selection{Dir: from, Title: "manual"})
		refused(t, err, fault.NotFound, "is manual")
	}
}

func TestWhereVariablesComeFrom(t *testing.T) {
	h, dir := newHome(t), shop(t, "plain")
	put(t, dir, "tests/s.json", `{"title": "secret", "steps": [{"action": "Go", "commands": [{"type": "type", "target": {"locators": [{"kind": "id", "value": "p"}]}, "value": "{{pass}}"}]}]}`)
	h.push(dir)
	values := func(s Selection) string {
		var all []string
		for _, v := range must(h.Plan(t.Context(), s))(t).Tasks[0].Job.Environment.Variables {
			all = append(all, fmt.Sprint(v))
		}
		slices.Sort(all)
		return strings.Join(all, "")
	}
	for _, from := range []string{"", dir} {
		_, err := h.Plan(t.Context(), Selection{Dir: from, Overrides: []string{"ROTE_VAR_PASS="}})
		refused(t, err, fault.InvalidArgument, "set ROTE_VAR_PASS")
		equal(t, "for a test with no secret", values(Selection{Dir: from, Title: "plain"}), "{user ada false}")
		equal(t, "overridden", values(Selection{Dir: from, Overrides: []string{"ROTE_VAR_PASS=a=b", "ROTE_VAR_user=bo"}}), "{pass a=b true}{user bo false}")
	}
	must(h.SetSecret(t.Context(), "", "", "pass", func() (string, error) { return "saved-value", nil }))(t)
	equal(t, "at another path", values(Selection{BaseURL: "http://127.0.0.1:1/next"}), "{pass saved-value true}{user ada false}")
	_, err := h.Plan(t.Context(), Selection{BaseURL: "http://127.0.0.1:2"})
	refused(t, err, fault.InvalidArgument, "Saved secrets are not given")
	warnings := must(h.Plan(t.Context(), Selection{Overrides: []string{"ROTE_VAR_USR=bo"}}))(t).Warnings
	equal(t, "a warning of a slip", len(warnings) == 1 && strings.Contains(warnings[0], "ROTE_VAR_USER"), true)
}

func TestWhenASelectionMakesARun(t *testing.T) {
	h, dir := newHome(t), shop(t, "a")
	h.push(dir)
	execute := func(s Selection, record bool) string {
		h.verdicts <- suite.Failed
		batch := must(h.ExecutePlan(t.Context(), must(h.Plan(t.Context(), s))(t), Settings{}, record, func(report.Result) {}))(t)
		equal(t, "the counts", batch.Counts(), report.Counts{Failed: 1})
		return batch.RunID
	}
	equal(t, "runs", execute(Selection{Dir: dir}, true)+execute(Selection{}, false)+execute(Selection{BaseURL: "http://127.0.0.1:2"}, true), "")
	run := must(h.wholeRun(t.Context(), execute(Selection{}, true)))(t)
	equal(t, "the run", run.Status+" "+statuses(RunState{Run: run}), workspace.RunClosed+" failed")
}
