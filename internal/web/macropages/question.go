package macropages

import (
	"bytes"
	"net/http"
	"strings"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/web/ui"
)

// question is a run's open one, with its picture and its row if it has them.
type question struct {
	player.Question
	candidates []jobs.Candidate
	picture    *page.Spotted
	row        string
	// isUnseen is set when this server's browser has no window, as a run of it then cannot be helped by hand.
	isUnseen bool
}

func (p *pages) question(r *ui.Request, run shownRun) (question, error) {
	q := question{Question: *run.NeedsUser, candidates: jobs.CandidatesOf(*run.NeedsUser), isUnseen: p.Jobs.IsUnseen(run.RunID)}
	table, err := p.Jobs.Table(r.Context(), run.RunID, jobs.Pick{Numbers: []int{q.Row}, Limit: 1})
	if err != nil {
		return q, err
	} else if len(table.Lines) > 0 {
		q.row = ui.Shorten(strings.Join(pick(table.Lines[0].Cells, columnsOf(table, run.Order.Key, shownColumns)), " · "), 2*maxCellChars)
	}
	q.picture, err = p.Jobs.QuestionPicture(r.Context(), run.RunID, run.QuestionCount)
	return q, err
}

func (q question) headline() string {
	switch {
	case q.Code == player.Paused:
		return "The macro has paused for you"
	case q.Code == player.NeedsAValue:
		return "The macro needs a value from you"
	case q.Code == player.SignedOut:
		return "Your login has run out"
	case q.Code == fault.DialogOpen:
		return "The page is asking something"
	case q.NeedsApproval:
		return "Is this the right element?"
	case q.Code == fault.AmbiguousElement:
		return "More than one element fits"
	case q.Code == fault.ElementNotInteractable:
		return "The element cannot be used"
	default:
		return "Rote cannot find an element"
	}
}

// isAboutElement is true where the message is about locators, and the step in words says more to a person.
func (q question) isAboutElement() bool { return q.Target != "" }

// choices gives the buttons but those for candidates. The first is the one that Enter presses.
func (q question) choices() (buttons []ui.Option) {
	labels := map[player.Choice]string{player.Continue: "I did it by hand", player.Retry: "Try again", player.Skip: "Skip this step", player.SkipRow: "Skip this row"}
	order := []player.Choice{player.Continue, player.Skip, player.Retry, player.SkipRow}
	switch q.Code {
	case player.Paused:
		labels[player.Continue] = "Continue"
	case player.NeedsAValue:
		labels[player.Continue], labels[player.Skip] = "Continue", "Leave it empty"
	case player.SignedOut:
		labels[player.Continue] = "I have signed in"
	case fault.DialogOpen:
		labels[player.Continue], labels[player.Skip], labels[player.Retry] = "Answer OK", "Answer Cancel", "Look again"
	default:
		if order = []player.Choice{player.Retry, player.Continue, player.Skip, player.SkipRow}; strings.Contains(q.Choices[player.Continue], "another element") {
			labels[player.Continue] = "That is another element"
		}
	}
	for _, choice := range order {
		if q.Choices[choice] != "" {
			buttons = append(buttons, ui.Option{Value: string(choice), Label: labels[choice]})
		}
	}
	return buttons
}

func kindOf(c jobs.Candidate) string {
	if c.Role == "" || c.Role == "generic" {
		return "element"
	}
	return c.Role
}

func (p *pages) answer(r *ui.Request) (ui.View, error) {
	count, err := r.Int("question")
	if err != nil || count < 1 {
		return ui.View{}, fault.New(fault.InvalidArgument, "the form does not say which question it answers; load its page again")
	}
	// These pages are for a signed-in browser alone, which no key or token of an agent opens.
	answer := player.Answer{Choice: player.Choice(r.Field("choice")), IsPersons: true}
	if answer.Candidate, err = r.Int("candidate"); err != nil {
		return ui.View{}, err
	} else if answer.Candidate != 0 {
		answer.Choice = player.Approve
	}
	if r.PostForm.Has("value") && answer.Choice == player.Continue {
		answer.Value = new(r.Text("value"))
	}
	run, err := p.Jobs.Overview(r.Context(), r.PathValue("id"))
	if err == nil && run.QuestionCount == count {
		err = p.Jobs.Answer(r.Context(), run.RunID, count, answer)
	}
	if fault.Is(err, fault.Conflict) || (err == nil && run.QuestionCount != count) {
		return backToRun(r, "That question had been answered already.", nil)
	}
	return backToRun(r, "", err)
}

func (p *pages) questionPicture(w http.ResponseWriter, r *ui.Request) error {
	picture, err := p.Jobs.QuestionPicture(r.Context(), r.PathValue("id"), numberIn(r, "question"))
	if err != nil {
		return err
	}
	return servePicture(w, r, picture)
}

func servePicture(w http.ResponseWriter, r *ui.Request, picture *page.Spotted) error {
	if picture == nil {
		return fault.New(fault.NotFound, "there is no such picture")
	}
	ui.ServeFile(w, r, "page.jpg", "image/jpeg", bytes.NewReader(picture.JPEG))
	return nil
}
