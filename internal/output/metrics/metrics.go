// Package metrics names everything that the daemon counts, for Prometheus.
// Units are base units, known series start at zero, and no label holds a speaker.
package metrics

import (
	"runtime"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"talkerd/internal/output/version"
)

// Metrics is one daemon's instruments. Each is described where it is made, in New.
type Metrics struct {
	Registry *prometheus.Registry
	build    *prometheus.GaugeVec

	Health                  *prometheus.GaugeVec   // part, state
	Failures                *prometheus.CounterVec // part
	Received, Dropped       *prometheus.CounterVec // source
	LastReceived            *prometheus.GaugeVec   // source
	ClockOffset, ClockDrift *prometheus.GaugeVec   // source
	MicrophoneFault         *prometheus.GaugeVec   // channel, fault
	Enabled                 prometheus.Gauge
	Frames, Speech          prometheus.Counter
	ZoneSpeech              *prometheus.CounterVec   // zone
	Events                  *prometheus.CounterVec   // type
	Stage                   *prometheus.HistogramVec // stage
	BrokerConnected         prometheus.Gauge
	Published               prometheus.Counter
	PositionsDropped        prometheus.Counter
	PublishDelay            prometheus.Histogram
	Backlog                 prometheus.Gauge
	EventsDropped           prometheus.Counter
}

// New returns a room's instruments, in a registry of their own.
func New(room string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(prometheus.WrapRegistererWithPrefix("talkerd_", registry))
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauges := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	}
	counter := func(name, help string) prometheus.Counter { return counters(name, help).WithLabelValues() }
	gauge := func(name, help string) prometheus.Gauge { return gauges(name, help).WithLabelValues() }

	gauges("room_info", "The room that this daemon serves.", "room").WithLabelValues(room).Set(1)
	return &Metrics{
		Registry: registry,
		build:    gauges("build_info", "The build of this daemon, and its speaker model.", "version", "goversion", "model"),

		Health:          gauges("health", "1 for the state that a part is in, 0 for its other states.", "part", "state"),
		Failures:        counters("failures_total", "Times that a part failed and was tried again.", "part"),
		Received:        counters("source_frames_total", "Blocks of sound (0.1 s each) or pictures received.", "source"),
		Dropped:         counters("source_dropped_frames_total", "Blocks of sound or pictures lost, or received but not processed.", "source"),
		LastReceived:    gauges("source_last_frame_timestamp_seconds", "When a source last delivered.", "source"),
		ClockOffset:     gauges("source_clock_offset_seconds", "How far a source's clock has run ahead of this host's since it connected.", "source"),
		ClockDrift:      gauges("source_clock_drift_ratio", "How much faster a source's clock runs than this host's.", "source"),
		MicrophoneFault: gauges("microphone_fault", "1 while the microphone on a channel has the fault.", "channel", "fault"),
		Enabled:         gauge("enabled", "1 while the privacy switch is on, and the devices may be open."),

		Frames:     counter("frames_total", "Frames computed, ten for each second of sound."),
		Speech:     counter("speech_seconds_total", "Speech reported anywhere in the room."),
		ZoneSpeech: counters("zone_speech_seconds_total", "Speech reported in a zone.", "zone"),
		Events:     counters("events_total", "Events made.", "type"),
		Stage: with.NewHistogramVec(prometheus.HistogramOpts{
			Name: "stage_duration_seconds", Help: "Time that a stage of the pipeline takes over one frame.",
			Buckets: []float64{.0001, .0003, .001, .003, .01, .03, .1, .3},
		}, []string{"stage"}),

		BrokerConnected:  gauge("mqtt_connected", "1 while logged in to the broker."),
		Published:        counter("mqtt_messages_total", "Messages sent to the broker, repeats included."),
		PositionsDropped: counter("mqtt_dropped_positions_total", "Positions that went stale before the broker could take them."),
		PublishDelay: with.NewHistogram(prometheus.HistogramOpts{
			Name: "publish_delay_seconds", Help: "Time from the capture of a frame's last sample to the sending of its position.",
			Buckets: []float64{.002, .005, .01, .02, .05, .1, .2, .5, 1},
		}),
		Backlog:       gauge("journal_unpublished_events", "Events that the broker has yet to acknowledge."),
		EventsDropped: counter("journal_dropped_events_total", "Events given up before they were published."),
	}
}

// SetBuild states the build, and which speaker model it runs.
func (m *Metrics) SetBuild(model string) {
	m.build.WithLabelValues(version.String(), runtime.Version(), model).Set(1)
}
