package page

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"

	"rote/internal/cdp"
	"rote/internal/macro"
)

// This file holds the steps that give a tab another device, another network or no cookies.

// SetDevice adds to the size that SetViewport has just set, until RestoreViewport.
func (p *Page) SetDevice(ctx context.Context, d macro.Device) error {
	t := p.tab
	if d == (macro.Device{}) && !read(t, func() bool { return t.barrier().hasTouch }) {
		return nil
	}
	return p.inDocument(ctx, 0, func(o *op, _ *world) error {
		size := read(t, t.stepViewport)
		if size == nil {
			return nil
		}
		metrics := *size
		if metrics.Mobile, metrics.DeviceScaleFactor = d.Mobile, d.Ratio; d.Landscape {
			metrics.ScreenOrientation = &emulation.ScreenOrientation{Type: "landscapePrimary", Angle: 90}
		}
		t.update(func() { t.viewport, t.barrier().hasTouch = &metrics, d.Touch })
		cdp.Send(t.session, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: d.Touch})
		_, err := await(o, cdp.Send(t.session, emulation.SetDeviceMetricsOverride, metrics))
		return err
	})
}

// Throttle slows the current tab's network down, until RestoreViewport.
func (p *Page) Throttle(ctx context.Context, how macro.Throttle, timeout time.Duration) error {
	return p.inDocument(ctx, timeout, func(o *op, _ *world) error {
		// What is on its way must not be cut off.
		if err := o.awaitWrites(); err != nil {
			return err
		}
		_, err := await(o, o.tab.throttle(&how))
		return err
	})
}

// throttle takes nil for the network as it is.
func (t *Tab) throttle(how *macro.Throttle) cdp.Reply[cdp.Empty] {
	var sessions []*cdp.Session
	t.update(func() {
		t.barrier().throttle = how
		for _, held := range t.barrier().sessions {
			if s := held.Value(); s != nil && s != t.session {
				sessions = append(sessions, s)
			}
		}
	})
	for _, s := range sessions {
		t.sendConditions(s)
	}
	return t.sendConditions(t.session)
}

// sendConditions gives a session the fence's rules and the throttle, which the browser keeps in one list.
func (t *Tab) sendConditions(s *cdp.Session) cdp.Reply[cdp.Empty] {
	rules, state := t.socketRules(), network.OverrideNetworkStateParams{DownloadThroughput: -1, UploadThroughput: -1}
	if how := read(t, func() *macro.Throttle { return t.barrier().throttle }); how != nil {
		state = network.OverrideNetworkStateParams{Offline: how.Offline, Latency: how.LatencyMs, DownloadThroughput: how.Download, UploadThroughput: how.Upload}
		rules = append(rules, &network.Conditions{Offline: how.Offline, Latency: how.LatencyMs, DownloadThroughput: how.Download, UploadThroughput: how.Upload})
	}
	cdp.Send(s, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: append([]*network.Conditions{}, rules...)})
	return cdp.Send(s, network.OverrideNetworkState, state)
}

// endEmulation undoes Throttle, and the touch of SetDevice.
func (t *Tab) endEmulation() {
	if read(t, func() bool { return t.barrier().throttle != nil }) {
		t.throttle(nil)
	}
	t.update(func() {
		if b := t.barrier(); b.hasTouch {
			b.hasTouch = false
			cdp.Send(t.session, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{})
		}
	})
}

// ClearCookies deletes those that the browser would send to an address.
func (p *Page) ClearCookies(ctx context.Context, address string, timeout time.Duration) error {
	address, err := p.driver.CheckURL(address)
	if err != nil {
		return err
	}
	o := p.begin(ctx, timeout)
	return o.finish(o.retry(func() error {
		jar, err := await(o, cdp.Send(o.tab.session, network.GetCookies, network.GetCookiesParams{URLs: []string{address}}))
		for i := 0; err == nil && i < len(jar.Cookies); i++ {
			c := jar.Cookies[i]
			_, err = await(o, cdp.Send(o.tab.session, network.DeleteCookies, network.DeleteCookiesParams{Name: c.Name, Domain: c.Domain, Path: c.Path, PartitionKey: c.PartitionKey}))
		}
		return err
	}))
}
