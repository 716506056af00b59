package dispatch

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"rote/internal/fault"
)

const (
	streamName  = "ROTE_TASKS"
	lanePrefix  = "rote.lane."
	wakeSubject = "rote.wake"
	busPatience = time.Second
	// setupPatience is for what only the sweeper and a server's start wait for.
	setupPatience = 10 * time.Second
)

// NATS says where the queue is: at URL, which may list several servers with commas, or else embedded, with a folder.
type NATS struct{ URL, Folder string }

// bus holds the ids of queued tests in a work-queue stream, with a subject and a consumer for each lane, so that takers
// on several servers are dealt different tasks. It is in memory, as the sweeper can fill it again from the rows.
// The methods of a nil bus do nothing.
type bus struct {
	conn *nats.Conn
	js   jetstream.JetStream
	// patience is how long a call waits for JetStream before it goes by the rows.
	patience time.Duration
	// isAiling is set by a failure. Takes then leave JetStream alone until the sweeper has got an answer from it.
	isAiling  atomic.Bool
	consumers sync.Map
}

// Connect joins the service to NATS, until disconnect is called.
func (s *Service) Connect(ctx context.Context, where NATS) (disconnect func(), err error) {
	options := []nats.Option{nats.Name("rote"), nats.NoEcho(), nats.MaxReconnects(-1), nats.ReconnectWait(busPatience / 2), nats.PingInterval(5 * time.Second)}
	stop := func() {}
	if where.URL == "" {
		embedded, err := embed(where.Folder)
		if err != nil {
			return nil, err
		}
		options, stop = append(options, nats.InProcessServer(embedded)), func() { embedded.Shutdown(); embedded.WaitForShutdown() }
	}
	b := &bus{patience: busPatience}
	if b.conn, err = nats.Connect(where.URL, options...); err != nil {
		stop()
		if _, isParsers := errors.AsType[*url.Error](err); isParsers {
			// It would quote the password.
			err = errors.New("check its form, nats://USER:PASSWORD@HOST:PORT")
		}
		return nil, fault.New(fault.InvalidArgument, "cannot connect to NATS (--nats): %v", err)
	}
	disconnect = func() { s.bus.Store(nil); b.conn.Close(); stop() }
	if b.js, err = jetstream.New(b.conn, jetstream.WithPublishAsyncTimeout(setupPatience)); err == nil {
		_, err = b.conn.Subscribe(wakeSubject, func(m *nats.Msg) { s.waiters.wake(string(m.Data)) })
	}
	if err != nil {
		disconnect()
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, busPatience)
	defer cancel()
	// A cluster that has no leader just now is no reason not to start.
	_, err = b.backlog(ctx)
	isAlone := b.conn.ConnectedClusterName() == ""
	if isAlone && errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) {
		disconnect()
		return nil, fault.New(fault.InvalidArgument, "NATS (--nats) has no JetStream for this account; start it with --jetstream")
	}
	s.bus.Store(b)
	return disconnect, nil
}

func embed(folder string) (*server.Server, error) {
	embedded, err := server.NewServer(&server.Options{DontListen: true, JetStream: true, StoreDir: folder, NoSigs: true, NoLog: true})
	if err != nil {
		return nil, fmt.Errorf("cannot start the queue in %s: %w", folder, err)
	}
	if embedded.Start(); !embedded.ReadyForConnections(setupPatience) {
		embedded.Shutdown()
		return nil, fmt.Errorf("cannot start the queue in %s; see that the folder can be written", folder)
	}
	return embedded, nil
}

// announce loses the word when NATS is away. Those who wait then find the change at their next look.
func (b *bus) announce(topic string) {
	if b != nil {
		_ = b.conn.Publish(wakeSubject, []byte(topic))
	}
}

func (b *bus) isWell() bool { return b != nil && !b.isAiling.Load() && b.conn.IsConnected() }

// backlog counts the messages under each subject. It makes the stream if there is none.
func (b *bus) backlog(ctx context.Context) (_ map[string]uint64, err error) {
	defer func() { b.isAiling.Store(err != nil) }()
	stream, err := b.js.Stream(ctx, streamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = b.createStream(ctx)
	}
	if err != nil {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(lanePrefix+"*"))
	if err != nil {
		return nil, err
	}
	return info.State.Subjects, nil
}

func (b *bus) createStream(ctx context.Context) (jetstream.Stream, error) {
	b.consumers.Clear()
	config := jetstream.StreamConfig{
		Name: streamName, Subjects: []string{lanePrefix + "*"}, Retention: jetstream.WorkQueuePolicy, Storage: jetstream.MemoryStorage,
		MaxAge: time.Hour, Duplicates: setupPatience, Replicas: 1,
	}
	if b.conn.ConnectedClusterName() != "" {
		config.Replicas = 3
	}
	return b.js.CreateStream(ctx, config)
}

// publish gives up at the first failure: the sweeper publishes a lane again whose messages have run out.
func (b *bus) publish(ctx context.Context, laneID string, taskIDs []string) {
	if !b.isWell() {
		return
	}
	for _, id := range taskIDs {
		if _, err := b.js.PublishAsync(lanePrefix+laneID, []byte(id), jetstream.WithMsgID(id)); err != nil {
			return
		}
	}
	select {
	case <-b.js.PublishAsyncComplete():
	case <-time.After(b.patience):
	case <-ctx.Done():
	}
}

// next gives nil when the lane has no message to deal, or JetStream does not answer.
func (b *bus) next(ctx context.Context, laneID string) jetstream.Msg {
	if !b.isWell() {
		return nil
	}
	consumer, err := b.consumer(ctx, laneID)
	var batch jetstream.MessageBatch
	if err == nil {
		batch, err = consumer.FetchNoWait(1)
	}
	if err == nil {
		select {
		case message := <-batch.Messages():
			if err = batch.Error(); message != nil || err == nil {
				return message
			}
		case <-time.After(b.patience):
		}
	}
	b.consumers.Delete(laneID)
	b.isAiling.Store(true)
	return nil
}

func (b *bus) consumer(ctx context.Context, laneID string) (jetstream.Consumer, error) {
	open, _ := b.consumers.LoadOrStore(laneID, sync.OnceValues(func() (jetstream.Consumer, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), b.patience)
		defer cancel()
		// A message is acknowledged as soon as its row is claimed, so it comes again only if a server dies in between.
		return b.js.CreateOrUpdateConsumer(ctx, streamName, jetstream.ConsumerConfig{
			Durable: laneID, FilterSubject: lanePrefix + laneID, AckPolicy: jetstream.AckExplicitPolicy, AckWait: setupPatience, InactiveThreshold: time.Hour,
		})
	}))
	return open.(func() (jetstream.Consumer, error))()
}

// keepOnly removes what this server knows of the lanes that are gone. What it misses expires within the hour.
func (b *bus) keepOnly(ctx context.Context, isLive map[string]bool, backlog map[string]uint64) {
	b.consumers.Range(func(laneID, _ any) bool {
		if id := laneID.(string); !isLive[id] {
			b.consumers.Delete(id)
			_ = b.js.DeleteConsumer(ctx, streamName, id)
			if backlog[lanePrefix+id] > 0 {
				if stream, err := b.js.Stream(ctx, streamName); err == nil {
					_ = stream.Purge(ctx, jetstream.WithPurgeSubject(lanePrefix+id))
				}
			}
		}
		return true
	})
}
