package dispatch

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"rote/internal/fault"
	"rote/internal/store"
)

func startNATS(t *testing.T, options server.Options) string {
	options.Host, options.Port, options.StoreDir, options.NoSigs, options.NoLog = "127.0.0.1", server.RANDOM_PORT, t.TempDir(), true, true
	node := must(server.NewServer(&options))
	node.Start()
	t.Cleanup(node.Shutdown)
	if !node.ReadyForConnections(time.Minute) {
		t.Fatal("NATS has not started")
	}
	return node.Addr().String()
}

func TestABadNATSIsRefusedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	closed := must(net.Listen("tcp", "127.0.0.1:0"))
	done(closed.Close())
	plain := startNATS(t, server.Options{Username: "rote", Password: "sesame"})
	for address, says := range map[string]string{
		"nats://rote:sesame@" + closed.Addr().String(): "no servers available",
		"nats://rote:sesame2@" + plain:                 "Authorization Violation",
		"nats://rote:sesame@" + plain:                  "has no JetStream",
		"nats://rote:sesame/%zz@" + plain:              "check its form",
	} {
		_, err := New(Options{}).Connect(ctx, NATS{URL: address})
		if !fault.Is(err, fault.InvalidArgument) || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%s: got %v, want %q", address, err, says)
		}
	}
}

func TestOneServerWakesAnothersRunner(t *testing.T) {
	t.Parallel()
	db := must(store.Open(ctx, t.TempDir()))
	defer db.Close()
	// Within the test, no one who waits looks again unasked.
	r := newRig(t, db, Timing{Lease: 100 * time.Hour})
	near, far, where := r.twin(), r.twin(), NATS{URL: startNATS(t, server.Options{JetStream: true})}
	defer must(near.Connect(ctx, where))()
	defer must(far.Connect(ctx, where))()
	done(far.bus.Load().conn.Flush())
	one := r.runner(r.ada, "one", 1)
	one.s, r.Service = far, far
	work := later(func() (Work, error) { return one.await(), nil })
	r.awaitWaiter(anyWork)
	must(near.RunOnRunner(ctx, r.ada, RunArgs{RunID: r.shop.run("A")}))
	r.equal("the work", must(work()).Job.Case.Title, "A")
}
