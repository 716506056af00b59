// Package demo is a small CRM that gives `rote demo` and the example macros something to work on.
// It keeps its leads in memory, and its pages load no script and nothing from elsewhere.
package demo

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"rote/internal/fault"
)

// DefaultPort is where the example macros look for the CRM unless their variable "crm" says otherwise.
const DefaultPort = 8377

const (
	maxLeads       = 5000
	firstReference = 1001
)

// CRM is a running demo CRM. Its methods may be called from any goroutine.
type CRM struct {
	url string
	// stop ends the server, once.
	stop func() error

	mu sync.Mutex
	// No entry of leads ever changes, so a slice of it can be read without the lock.
	leads        []Lead
	isRedesigned bool
}

// Start serves an empty CRM on a free port of 127.0.0.1.
func Start() (*CRM, error) { return StartAt(0) }

// StartAt serves an empty CRM on that port of 127.0.0.1.
func StartAt(port uint16) (*CRM, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, fault.New(fault.Conflict, "cannot start the demo CRM: %v. If one is already running, use it or stop it", err)
	}
	crm := &CRM{url: "http://" + listener.Addr().String()}
	server := &http.Server{Handler: crm.routes(), ReadTimeout: 30 * time.Second, MaxHeaderBytes: maxRequestBytes}
	served := make(chan error, 1)
	go func() { served <- server.Serve(listener) }()
	// Not Shutdown: it would wait for the spare connections that a browser opens ahead of need.
	crm.stop = sync.OnceValue(func() error {
		closeErr := server.Close()
		if err := <-served; !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("the demo CRM at %s had stopped: %w", crm.url, err)
		}
		return closeErr
	})
	return crm, nil
}

// URL gives the CRM's address, without a slash at the end.
func (c *CRM) URL() string { return c.url }

// Leads gives the saved leads, oldest first. It also works after Close.
func (c *CRM) Leads() []Lead { return slices.Clone(c.saved()) }

// Close stops the CRM. A second call does nothing.
func (c *CRM) Close() error { return c.stop() }

// Redesign empties the CRM, and gives it the pages of a new release: other ids, other labels and another order.
func (c *CRM) Redesign() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.leads, c.isRedesigned = nil, true
}

func (c *CRM) saved() []Lead {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.leads
}

// save keeps the lead and gives its reference, or false when the CRM is full.
func (c *CRM) save(lead Lead) (string, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.leads) >= maxLeads {
		return "", false
	}
	lead.Reference = fmt.Sprintf("L-%d", firstReference+len(c.leads))
	c.leads = append(c.leads, lead)
	return lead.Reference, true
}
