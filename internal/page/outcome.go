package page

import (
	"fmt"
	"net/http"
	"net/url"

	"golang.org/x/net/publicsuffix"

	"rote/internal/fault"
)

// siteOf gives the part of an address that a site's own servers share.
func siteOf(address string) string {
	parsed, err := url.Parse(PlainURL(address))
	if err != nil {
		return ""
	}
	if site, err := publicsuffix.EffectiveTLDPlusOne(parsed.Hostname()); err == nil {
		return site
	}
	return parsed.Hostname()
}

func (r *request) String() string {
	switch {
	case r.status >= http.StatusBadRequest && r.wasTaken:
		return fmt.Sprintf("%s led to a page with status %d", r.key, r.status)
	case r.status != 0:
		return fmt.Sprintf("%s was answered with status %d", r.key, r.status)
	case r.failure != "":
		return r.key + " failed with " + r.failure
	}
	return r.key + " has had no answer"
}

// Rejection tells whether the latest input plainly came to nothing: the browser would not send its form, or the
// site took none of what it sent. It is sure unless the site may have stored something all the same.
func (p *Page) Rejection() (sure bool, err error) {
	last := p.last
	if last.tab == nil {
		return false, nil
	}
	last.tab.mu.Lock()
	defer last.tab.mu.Unlock()
	var worst *request
	sure = true
	for _, r := range last.tab.traffic.writes {
		if r.failure == "" && r.status < http.StatusBadRequest {
			return false, nil
		}
		// Another site's server, such as one for statistics, may fail without harm.
		if siteOf(r.url) == last.site {
			worst, sure = r, sure && !r.wasTaken && r.status != 0 && r.status < http.StatusInternalServerError
		}
	}
	switch {
	case worst != nil:
		return sure, fault.New(fault.NavigationFailed, "the site did not take what was sent: %s", worst)
	case last.invalid != "":
		return true, fault.New(fault.InvalidArgument, "the browser did not send the form: %s", last.invalid)
	}
	return false, nil
}
