package testpages

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/suite"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// repairsPage also bounds those that are reviewed at once.
const repairsPage = 20

// proposal is a repair with where to see it. Both addresses are empty once its execution is forgotten.
type proposal struct {
	workspace.Repair
	moment, picture string
}

func (p pages) repairs(r *ui.Request) (ui.View, error) {
	where, err := p.project(r)
	if err != nil {
		return ui.View{}, err
	}
	status := cmp.Or(r.Query("status"), workspace.RepairProposed)
	list, err := p.Workspace.ListRepairs(r.Context(), r.Caller, workspace.ListRepairsArgs{ProjectID: where.ID, Status: status, Page: pageOf(r, repairsPage)})
	if err != nil {
		return ui.View{}, err
	}
	proposals := make([]proposal, len(list.Repairs))
	for i, repair := range list.Repairs {
		if proposals[i], err = p.illustrate(r, repair); err != nil {
			return ui.View{}, err
		}
	}
	filters := each([]string{workspace.RepairProposed, workspace.RepairAccepted, workspace.RepairRefused}, func(s string) ui.Link {
		return ui.Link{Label: ui.Sentence(s), Href: r.With("status", s, "cursor", ""), Current: s == status}
	})
	view := ProjectView(where, "repairs")
	view.Body = repairsBody(where, status, filters, proposals, list.NextCursor)
	return view, nil
}

// illustrate finds the picture from before the repaired command, since a click may take its element away.
func (p pages) illustrate(r *ui.Request, repair workspace.Repair) (proposal, error) {
	e, err := p.Workspace.GetExecution(r.Context(), r.Caller, workspace.ExecutionRef{ExecutionID: repair.ExecutionID})
	if fault.Is(err, fault.NotFound) {
		return proposal{Repair: repair}, nil
	}
	shown := proposal{Repair: repair, moment: ui.Path("executions", e.ID)}
	if at := slices.IndexFunc(e.Timeline, func(m suite.Moment) bool { return m.Place == repair.Place }); at >= 0 {
		shown.moment = ui.WithQuery(shown.moment, "at", itoa(at+1))
		if name := cmp.Or(pictureBefore(e.Timeline, at), e.Timeline[at].Screenshot); name != "" {
			shown.picture = filePath(e.ID, 0, name)
		}
	}
	return shown, err
}

// reviewRepairs takes the one repair that the button names, or else those that are ticked. One that is stale does not
// hold up the others.
func (p pages) reviewRepairs(r *ui.Request) (ui.View, error) {
	decision, only, isSingle := strings.Cut(r.Field("decision"), " ")
	ids := r.PostForm["repair"]
	if isSingle {
		ids = []string{only}
	}
	done := map[string]string{"accept": "accepted", "refuse": "refused"}[decision]
	switch {
	case done == "":
		return ui.View{}, fault.New(fault.InvalidArgument, "the decision must be accept or refuse, not %.40q", decision)
	case len(ids) == 0:
		return ui.View{}, fault.New(fault.InvalidArgument, "no repair is ticked; tick those to %s", decision)
	case len(ids) > repairsPage:
		return ui.View{}, fault.New(fault.LimitExceeded, "at most %d repairs can be reviewed at once", repairsPage)
	}
	var problems []error
	for _, id := range ids {
		if _, err := p.Workspace.ReviewRepair(r.Context(), r.Caller, workspace.ReviewArgs{ID: id, Accept: decision == "accept"}); fault.Is(err, fault.Internal) {
			return ui.View{}, err
		} else if err != nil {
			problems = append(problems, fault.ForPeople(err))
		}
	}
	switch {
	case len(problems) == 0:
		return ui.Redirect(r.Back(), fmt.Sprintf("%s %s.", ui.Count(len(ids), "repair"), done)), nil
	case len(ids) == 1:
		return ui.View{}, problems[0]
	}
	return ui.View{}, fault.New(fault.From(problems[0]).Code, "%d of %d repairs are %s. The rest are as they were:\n- %s",
		len(ids)-len(problems), len(ids), done, strings.Join(each(problems, error.Error), "\n- "))
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", share*100) }
