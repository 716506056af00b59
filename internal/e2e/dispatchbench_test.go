package e2e

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"rote/internal/client"
	"rote/internal/dispatch"
	"rote/internal/runner"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/testbed"
)

// BenchmarkDispatch has 100 runners with no browser take tests over HTTP, each with a secret, and report them as passed
// at once. An operation is one test, so give -benchtime as a count.
func BenchmarkDispatch(b *testing.B) {
	for _, setup := range []struct {
		name  string
		start func(testing.TB) *teamServer
	}{
		{"sqlite", func(t testing.TB) *teamServer { return startServer(t) }},
		{"postgres", func(t testing.TB) *teamServer { return startServer(t, "--database", testbed.Postgres(t)) }},
		{"cluster", func(t testing.TB) *teamServer { servers, _, _ := startCluster(t); return servers[0] }},
	} {
		b.Run(setup.name, func(b *testing.B) { dispatchTo(b, setup.start(b), 100) })
	}
}

func dispatchTo(b *testing.B, server *teamServer, runners int) {
	key := server.user("ada@example.com")
	p := newShopProject(server.agent(key))
	p.do("set_variable", object{"environmentId": p.environmentID, "key": "token", "value": "of-the-shop-1234", "secret": true})
	var ids []string
	for _, name := range numbered(b.N) {
		ids = append(ids, p.addTest(name, step("navigate", nil, "/")))
	}
	run, results := p.addRun(ids...), make(chan error, b.N+runners)
	ctx, stop := context.WithCancel(b.Context())
	var all sync.WaitGroup
	defer all.Wait()
	defer stop()
	for i := range runners {
		calls := runner.Remote(must(client.New(server.url, key))(b))
		self := dispatch.Runner{ID: fmt.Sprint("rnr_", i), Name: fmt.Sprint("r", i), Slots: 1}
		must(calls.Beat(ctx, dispatch.BeatArgs{Runner: self}))(b)
		var holding atomic.Pointer[[]dispatch.Lease]
		holding.Store(new([]dispatch.Lease))
		all.Go(func() {
			for pulse := (dispatch.Pulse{}); ctx.Err() == nil; {
				args := dispatch.BeatArgs{Runner: self, Holding: *holding.Load(), Waits: true}
				for _, stop := range pulse.Stop {
					args.Heard = append(args.Heard, stop.Lease)
				}
				pulse, _ = calls.Beat(ctx, args)
			}
		})
		all.Go(func() {
			for ctx.Err() == nil {
				work, err := calls.Take(ctx, dispatch.TakeArgs{RunnerID: self.ID, Ticket: store.NewID("tkt")})
				if err == nil && work.Kind == "" {
					continue
				} else if err == nil {
					holding.Store(&[]dispatch.Lease{work.Lease})
					_, err = calls.Finish(ctx, dispatch.FinishArgs{Lease: work.Lease, Execution: suite.Execution{ID: store.NewID("exe"), Status: suite.Passed}})
					holding.Store(new([]dispatch.Lease))
				}
				if results <- err; err != nil {
					return
				}
			}
		})
	}
	b.ResetTimer()
	began := time.Now()
	p.do("run_on_runner", run)
	for range b.N {
		check(b, <-results)
	}
	b.StopTimer()
	b.ReportMetric(float64(b.N)/time.Since(began).Seconds(), "tests/s")
	equal(b, "results", call[queuedRun](p.rote, "get_run", run).Counts[suite.Passed], b.N)
}
