package e2e

import (
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"

	"rote/internal/dispatch"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/testbed"
	"rote/internal/vault"
)

var clusterTests = flag.Int("cluster.tests", 24, "the tests of TestAClusterOutlivesARunnerAndAServer")

func freeAddress(t testing.TB) *net.TCPAddr {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr)
}

// startNATSCluster gives the value for --nats, once JetStream has a leader.
func startNATSCluster(t testing.TB) (urls string, nodes []*natsserver.Server) {
	var routes []*url.URL
	addresses := []*net.TCPAddr{freeAddress(t), freeAddress(t), freeAddress(t)}
	for _, address := range addresses {
		routes = append(routes, &url.URL{Scheme: "nats", Host: address.String()})
	}
	for i, address := range addresses {
		node := must(natsserver.NewServer(&natsserver.Options{
			ServerName: fmt.Sprint("n", i), Host: "127.0.0.1", Port: natsserver.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true,
			Cluster: natsserver.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: address.Port}, Routes: routes,
		}))(t)
		node.Start()
		t.Cleanup(func() { node.Shutdown(); node.WaitForShutdown() })
		nodes = append(nodes, node)
	}
	patiently(t, "NATS has a leader", func() bool {
		return slices.ContainsFunc(nodes, func(node *natsserver.Server) bool { return len(node.JetStreamClusterPeers()) == len(nodes) })
	})
	for _, node := range nodes {
		urls += "," + node.ClientURL()
	}
	return urls[1:], nodes
}

// balancer deals requests out in turn, and drops a server that does not answer. It repeats no request.
type balancer struct {
	mu      sync.Mutex
	servers []string
	turn    int
}

func (b *balancer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.mu.Lock()
	b.turn++
	server := b.servers[b.turn%len(b.servers)]
	b.mu.Unlock()
	(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", server },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) {
			if r.Context().Err() == nil {
				b.drop(server)
			}
			w.WriteHeader(http.StatusBadGateway)
		},
	}).ServeHTTP(w, r)
}

func (b *balancer) drop(server string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.servers) > 1 {
		b.servers = slices.DeleteFunc(b.servers, func(other string) bool { return other == server })
	}
}

// startCluster gives two servers behind one address, which is the url of both.
func startCluster(t testing.TB) (servers [2]*teamServer, database string, nodes []*natsserver.Server) {
	queue, nodes := startNATSCluster(t)
	database, files := testbed.Postgres(t), t.TempDir()
	b := &balancer{}
	front := httptest.NewServer(b)
	t.Cleanup(front.Close)
	for i := range servers {
		home, address := t.TempDir(), freeAddress(t).String()
		writeFile(t, home, vault.KeyFileName, "rote-key-for-tests")
		servers[i] = startServerIn(t, home, "--database", database, "--nats", queue, "--artifacts", files, "--listen", address, "--public-url", front.URL)
		b.mu.Lock()
		b.servers = append(b.servers, address)
		b.mu.Unlock()
	}
	return servers, database, nodes
}

func TestAClusterOutlivesARunnerAndAServer(t *testing.T) {
	t.Parallel()
	servers, database, nodes := startCluster(t)
	key, count := servers[0].user("ada@example.com"), *clusterTests
	p := newShopProject(servers[0].agent(key))
	p.do("set_variable", object{"environmentId": p.environmentID, "key": "token", "value": "of-the-shop-1234", "secret": true})
	db := must(store.OpenURL(t.Context(), database))(t)
	defer db.Close()
	look := func(work func(*store.Tx)) {
		check(t, db.Read(t.Context(), func(tx *store.Tx) error { work(tx); return nil }))
	}

	// One test waits at a gate for its runner to be killed, and a later one for a server to be.
	first, second := p.gate("/first"), p.gate("/second")
	var ids []string
	for i, name := range numbered(count) {
		commands := []object{request("/answer?record="+name, object{"headers": object{"X-Token": "{{token}}"}})}
		if g := map[int]*gate{count / 5: first, count / 2: second}[i]; g != nil {
			commands = slices.Insert(commands, 0, g.command)
		}
		ids = append(ids, p.addTest(name, commands...))
	}
	runners := map[string]*runnerProcess{}
	for _, name := range []string{"a", "b", "c"} {
		runners[name] = startRunner(t, servers[0].env(key), "--name", name, "--slots", "2")
	}
	for _, runner := range runners {
		runner.awaitSaying("is connected")
	}
	run := p.addRun(ids...)
	equal(t, "slots", call[dispatch.Queued](p.rote, "run_on_runner", run).Slots, 6)

	var results []store.Result
	// However many tests there are, each wait is only for the next.
	awaitPassed := func(least int) {
		for before := len(results); before < least; before = len(results) {
			patiently(t, "another test has passed", func() bool {
				look(func(tx *store.Tx) {
					results = tx.Results(run["runId"].(string), suite.Passed, store.Window{Limit: count})
				})
				return len(results) > before
			})
		}
	}

	awaitPassed(count/5 - 1)
	first.awaitVisits(t, 1)
	running := call[queuedRun](p.rote, "get_run", run).Queue.Running
	victim := running[slices.IndexFunc(running, func(b dispatch.Busy) bool { return b.TestCaseID == ids[count/5] })].Runner
	check(t, runners[victim].process.Process.Kill())
	killedAt := time.Now()
	_ = runners[victim].wait()
	first.open()

	awaitPassed(count/2 - 3)
	second.awaitVisits(t, 1)
	dealt := uint64(0)
	for _, node := range nodes {
		dealt = max(dealt, must(node.Jsz(nil))(t).Messages)
	}
	equal(t, "JetStream holds the rest of the run", dealt > 0, true)
	check(t, servers[0].process.Process.Kill())
	nodes[0].Shutdown()
	second.open()

	awaitPassed(count)
	executions := map[string]bool{}
	look(func(tx *store.Tx) {
		for _, result := range results {
			executions[result.ExecutionID] = true
			equal(t, "the executions of "+result.Title, len(tx.History(result.TestCaseID, 10)), 1)
		}
		moved, _ := tx.Execution(results[count/5].ExecutionID)
		t.Logf("the killed runner's test began again after %s", moved.StartedAt.Sub(killedAt).Round(100*time.Millisecond))
	})
	equal(t, "executions", len(executions), count)
	equal(t, "visits to the killed runner's gate", first.visits.Load(), 2)
	// Only the test in the killed runner's other slot may have reached the site twice.
	received := slices.Sorted(slices.Values(p.Received()))
	if len(received) > count+1 || !slices.Equal(slices.Compact(received), numbered(count)) {
		t.Errorf("the site has received %v", p.Received())
	}
	for name, runner := range runners {
		equal(t, "results from "+name, name == victim || strings.Contains(runner.said(), "passed "), true)
	}
	equal(t, "what the other server says", servers[1].agent(key).do("get_run", run)["queue"], nil)
}
