package page

import (
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/origin"
)

// CheckURL is the function of that name, which also refuses an origin that is not allowed.
func (d *Driver) CheckURL(address string) (string, error) {
	address, err := CheckURL(address)
	if err == nil && address != blankURL && !d.options.Allow.Allows(address) {
		return "", origin.Refusal(PlainURL(address))
	}
	return address, err
}

// CheckURL refuses an address that the page's driver would not open.
func (p *Page) CheckURL(address string) error {
	_, err := p.driver.CheckURL(address)
	return err
}

// fence keeps a page, frame or worker from reaching an origin that is not allowed, and puts it behind the barrier.
func (t *Tab) fence(s *cdp.Session) {
	if t.enlist(s); read(t, func() bool { return t.barrier().throttle != nil }) {
		t.sendConditions(s)
	} else if t.allow != nil {
		cdp.Send(s, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: t.socketRules()})
	}
}

// socketRules are needed as interception does not see WebSockets. The first rule that fits an address counts.
func (t *Tab) socketRules() (rules []*network.Conditions) {
	if t.allow == nil {
		return nil
	}
	for _, allowed := range t.allow.Sockets() {
		rules = append(rules, &network.Conditions{URLPattern: allowed, DownloadThroughput: -1, UploadThroughput: -1})
	}
	for _, other := range []string{"ws://*:*/*", "wss://*:*/*"} {
		rules = append(rules, &network.Conditions{URLPattern: other, Offline: true})
	}
	return rules
}

func (t *Tab) noteFenced(e fetch.EventRequestPaused) {
	if f := t.frames[e.FrameID]; e.ResourceType == network.ResourceTypeDocument && (f == nil || f.parent == nil) {
		t.restricted = origin.Refusal(PlainURL(e.Request.URL))
	} else if len(t.traffic.refusals) < maxRemembered && (e.ResourceType == "XHR" || e.ResourceType == "Fetch" || e.ResourceType == "Document") {
		t.traffic.refusals = append(t.traffic.refusals, string(fault.RestrictedPage)+": "+PlainURL(e.Request.URL)+" was blocked by --allow-origin")
	}
}

type rawResponse struct {
	RequestID  network.RequestID
	StatusCode int
	Headers    struct{ Location string }
}

// onRawResponse notes a redirect to another scheme. Chrome follows none, but for some it only says that it gave up.
func (t *Tab) onRawResponse(e rawResponse) {
	if e.RequestID == t.traffic.lastNavigation && e.StatusCode/100 == 3 {
		if _, err := CheckURL(e.Headers.Location); fault.Is(err, fault.RestrictedPage) {
			t.restricted = err
		}
	}
}

// takeRestriction gives the error of a navigation that was refused, once. It is called under the tab's lock.
func (t *Tab) takeRestriction() error {
	err := t.restricted
	t.restricted = nil
	return err
}
