package jobs

import (
	"context"
	"encoding/json"
	"sync"

	"rote/internal/fault"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/store"
)

// tabHost is the run as the host of the rows of one tab, in which it shows their pauses and prompts.
type tabHost struct {
	*run
	page *page.Page
}

func (r *run) hostIn(p *page.Page) player.Host { return tabHost{r, p} }

func (h tabHost) Ask(ctx context.Context, q player.Question) (player.Answer, error) {
	if (q.Code == player.Paused || q.Code == player.NeedsAValue) && h.service.driver.CanBeSeen() {
		var card sync.WaitGroup
		open, end := context.WithCancel(ctx)
		card.Go(func() { h.askInPage(open, h.page, q) })
		// The next step must not find the card in its way.
		defer card.Wait()
		defer end()
	}
	return h.ask(ctx, h.page, q)
}

// askInPage shows a question in a tab until it is answered there or ctx ends. It is one more door to Service.Answer,
// so the others stay open when it fails.
func (r *run) askInPage(ctx context.Context, p *page.Page, q player.Question) {
	count, err := r.awaitTurn(ctx, q)
	var reply page.Reply
	if err == nil {
		reply, err = p.AskInPage(ctx, q.Message, q.TakesValue)
	}
	if err == nil {
		answer := player.Answer{Choice: player.Stop}
		if reply.Proceed {
			answer.Choice = player.Continue
		}
		if reply.Proceed && q.TakesValue {
			answer.Value = &reply.Value
		}
		err = r.service.Answer(context.WithoutCancel(ctx), r.id, count, answer)
	}
	if err != nil && ctx.Err() == nil && !fault.Is(err, fault.Conflict) {
		r.Log(q.Row, "the question cannot be answered in the page: "+p.MaskSecrets(err.Error()))
	}
}

// awaitTurn gives a question's number once it is the run's open one. Rows that run side by side ask in turn.
func (r *run) awaitTurn(ctx context.Context, q player.Question) (int, error) {
	for {
		changed := r.nextChange()
		stored, err := r.db.Run(context.WithoutCancel(ctx), r.id)
		if err != nil {
			return 0, err
		}
		var open player.Question
		if stored.Status == store.Waiting && json.Unmarshal(stored.Question, &open) == nil && open.Row == q.Row {
			return stored.QuestionCount, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}
