package server

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"rote/internal/dispatch"
)

// queueMetrics reads the database at each scrape, and gives nothing while that is away.
type queueMetrics struct{ *dispatch.Service }

// Describe names none, which has the registry take them as they come.
func (queueMetrics) Describe(chan<- *prometheus.Desc) {}

func (q queueMetrics) Collect(into chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	stats, err := q.Stats(ctx)
	if err != nil {
		return
	}
	for _, m := range []struct {
		name, help string
		kind       prometheus.ValueType
		value      int64
	}{
		{"rote_runners", "Runners that are connected to any server.", prometheus.GaugeValue, int64(stats.Runners)},
		{"rote_runner_slots", "Their slots.", prometheus.GaugeValue, int64(stats.Slots)},
		{"rote_tasks_queued", "Tasks that wait for a runner.", prometheus.GaugeValue, int64(stats.Queued)},
		{"rote_tasks_running", "Tests, proofs and validations that runners have.", prometheus.GaugeValue, int64(stats.Running)},
		{"rote_browser_sessions", "Live sessions on runners.", prometheus.GaugeValue, int64(stats.Sessions)},
		{"rote_tasks_dispatched_total", "Tasks that this server has given to runners.", prometheus.CounterValue, stats.Dispatched},
		{"rote_tasks_lost_total", "Tasks that this server has taken from a runner that fell silent or could not do them.", prometheus.CounterValue, stats.Lost},
	} {
		into <- prometheus.MustNewConstMetric(prometheus.NewDesc(m.name, m.help, nil, nil), m.kind, float64(m.value))
	}
}
