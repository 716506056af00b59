package macropages

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/store"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

const repairsAtOnce = 20

var repairFilters = []ui.Option{
	{Value: string(store.Saved), Label: "To review"},
	{Value: string(store.Accepted), Label: "Accepted"},
	{Value: string(store.Undone), Label: "Undone"},
	{Value: string(store.Unsaved), Label: "Not saved"},
}

var solverWords = map[player.Solver]string{
	player.ByPrint:  "Rote compared the page with what earlier runs saw",
	player.ByHint:   "Rote went by the words in the step",
	player.ByModel:  "Your model chose it",
	player.ByAnswer: "An agent chose it",
	player.ByPerson: "You chose it",
}

type repairsPage struct {
	status  store.RepairStatus
	filters []ui.Link
	queue   []jobs.Pictured
	next    string
	// ofTests leads to each project that has repairs to review.
	ofTests []ui.Link
}

func (p *pages) repairs(r *ui.Request) (ui.View, error) {
	shown := repairsPage{status: store.RepairStatus(cmp.Or(r.Query("status"), string(store.Saved)))}
	counts, err := p.Jobs.CountRepairs(r.Context())
	if err != nil {
		return ui.View{}, err
	}
	for _, f := range repairFilters {
		status := store.RepairStatus(f.Value)
		shown.filters = append(shown.filters, ui.Link{Label: f.Label, Href: "/repairs?status=" + f.Value, Current: status == shown.status, Count: counts[status]})
	}
	if shown.queue, err = p.Jobs.RepairQueue(r.Context(), shown.status, skipOf(r), repairsAtOnce+1); err != nil {
		return ui.View{}, err
	}
	shown.queue, shown.next = cut(shown.queue, skipOf(r), repairsAtOnce)
	shown.ofTests, err = p.testRepairs(r)
	return ui.View{
		Title: "Repairs", Lead: ui.Text("When a site changes, Rote finds a step’s element again. See here whether it found the right one."),
		Assets: assets, Body: repairsBody(shown),
	}, err
}

func (p *pages) testRepairs(r *ui.Request) (links []ui.Link, err error) {
	proposed, err := p.Workspace.ListRepairs(r.Context(), r.Caller, workspace.ListRepairsArgs{Status: workspace.RepairProposed, Page: workspace.Page{Limit: workspace.MaxPage}})
	if err != nil || len(proposed.Repairs) == 0 {
		return nil, err
	}
	projects, err := p.Workspace.ListProjects(r.Context(), r.Caller, workspace.Page{Limit: workspace.MaxPage})
	for _, project := range projects.Projects {
		link := ui.Link{Label: project.Name, Href: ui.Path("projects", project.ID, "repairs")}
		for _, repair := range proposed.Repairs {
			if repair.ProjectID == project.ID {
				link.Count++
			}
		}
		links = append(links, link)
	}
	return slices.DeleteFunc(links, func(link ui.Link) bool { return link.Count == 0 }), err
}

// review takes the button of one repair, or one for those that are ticked.
func (p *pages) review(r *ui.Request) (ui.View, error) {
	ids, accept := r.PostForm["id"], r.Field("all") == "accept"
	switch {
	case r.Field("accept")+r.Field("undo") != "":
		ids, accept = []string{cmp.Or(r.Field("accept"), r.Field("undo"))}, r.Field("accept") != ""
	case len(ids) == 0 || (!accept && r.Field("all") != "undo"):
		return ui.View{}, fault.New(fault.InvalidArgument, "tick the repairs to accept or undo")
	}
	reviewed, refusals := p.Jobs.ReviewAll(r.Context(), ids, accept)
	outcome := fmt.Sprintf("%s accepted.", ui.Count(reviewed, "repair"))
	if !accept {
		outcome = fmt.Sprintf("%s undone. Rote will ask before it takes that element again.", ui.Count(reviewed, "repair"))
	}
	if len(refusals) > 0 {
		why := p.Jobs.Masker().Mask(errors.Join(refusals...).Error())
		return ui.View{}, fault.New(fault.From(refusals[0]).Code, "%d of %d could not be changed:\n%s", len(refusals), reviewed+len(refusals), why)
	}
	return ui.Redirect(r.Back(), outcome), nil
}

func (p *pages) repairPicture(w http.ResponseWriter, r *ui.Request) error {
	pictures, err := p.Jobs.RepairPictures(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	return servePicture(w, r, map[string]*page.Spotted{"old": pictures.Old, "new": pictures.New}[r.PathValue("side")])
}
