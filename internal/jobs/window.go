package jobs

import (
	"context"
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

// This file lets a person into the browser in which runs go.

// CanShowBrowser reports whether a person can use the browser in which runs go.
func (s *Service) CanShowBrowser() bool { return s.driver.CanBeSeen() }

// FirstPage gives the address at which a macro begins, if that is the same for every row.
func FirstPage(m *macro.Macro) string {
	template := m.StartURL
	if at := slices.IndexFunc(m.Steps, func(step macro.Step) bool { return !step.Prepares() }); at >= 0 && m.Steps[at].Type == macro.Navigate {
		template = m.Steps[at].Value
	}
	if address, err := (macro.Scope{Vars: m.Vars}).FillURL(template); err == nil && template != "" {
		return address
	}
	return ""
}

// ShowSite opens a macro's first page in that browser, where the person can sign in before a run.
func (s *Service) ShowSite(ctx context.Context, m Saved) error {
	address := FirstPage(m.Macro)
	if address == "" {
		return fault.New(fault.InvalidArgument, "this macro has no first page that is the same for every row")
	}
	if err := s.driver.NeedProfile(ctx); err != nil {
		return err
	}
	p, err := s.driver.Hold(ctx, true)
	if err != nil {
		return err
	}
	defer p.Release()
	if err := p.Start(ctx, address, time.Minute); err != nil {
		return p.MaskError(err)
	}
	return p.Activate(ctx, true)
}

// IsUnseen reports whether a run is this process's, in a browser that has no window.
func (s *Service) IsUnseen(runID string) bool { return s.own(runID) != nil && !s.CanShowBrowser() }
