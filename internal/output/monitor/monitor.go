// Package monitor shows what the camera sees: pictures, heatmaps and boxes go
// in, and JPEGs of the three together come out. It keeps one picture, and draws
// nothing until someone asks, and then in their goroutine.
package monitor

import (
	"image"
	"sync"
	"sync/atomic"
	"time"

	"talkerd/internal/output/heatmaps"
	"talkerd/internal/output/latest"
	"talkerd/picture"
)

const (
	// pictureLife is the age at which a picture no longer shows the room as it is.
	pictureLife = 3 * time.Second
	// marksLife is how long a heatmap and box stay when no frame follows them.
	marksLife = 500 * time.Millisecond
)

// Monitor is safe for concurrent use.
type Monitor struct {
	allowed  func() bool
	shot     latest.Value[*Shot]
	marks    atomic.Pointer[marks]
	watchers atomic.Int32
}

// marks are what is drawn over a picture. heat may be nil, and box empty.
type marks struct {
	heat *image.Gray
	box  picture.Box
	made time.Time
}

// Shot is one picture. A nil *Shot is the lack of one.
type Shot struct {
	monitor *Monitor
	picture *picture.Picture
	taken   time.Time
	marks   marks
	drawing sync.Once
	jpeg    []byte
}

// New returns a monitor that gives out pictures only while allowed says so.
func New(allowed func() bool) *Monitor { return &Monitor{allowed: allowed} }

// Show takes the camera's newest picture.
func (m *Monitor) Show(pic *picture.Picture) {
	shot := &Shot{monitor: m, picture: pic, taken: time.Now()}
	if latest := m.marks.Load(); latest != nil && time.Since(latest.made) < marksLife {
		shot.marks = *latest
	}
	m.shot.Set(shot)
}

// Clear forgets the picture.
func (m *Monitor) Clear() {
	m.marks.Store(nil)
	m.shot.Set(nil)
}

// Watch asks for pictures to be marked, until leave is called.
func (m *Monitor) Watch() (leave func()) {
	m.watchers.Add(1)
	return func() { m.watchers.Add(-1) }
}

// Watched reports whether Mark is worth calling.
func (m *Monitor) Watched() bool { return m.watchers.Load() > 0 }

// Mark sets what is drawn over the pictures that follow, and returns the
// newest picture marked so. heat may be nil, and is not kept.
func (m *Monitor) Mark(heat *picture.Map, box picture.Box) *Shot {
	next := marks{box: box, made: time.Now()}
	if heat != nil {
		next.heat = heatmaps.Grey(heat)
	}
	m.marks.Store(&next)
	newest, _ := m.shot.Get()
	if newest == nil {
		return nil
	}
	return &Shot{monitor: m, picture: newest.picture, taken: newest.taken, marks: next}
}

// Newest returns the newest picture, and a channel that is closed when there is another.
func (m *Monitor) Newest() (*Shot, <-chan struct{}) { return m.shot.Get() }

// Aspect returns the picture's width over its height, or 0 if it may not be shown now.
func (s *Shot) Aspect() float64 {
	if s == nil || !s.monitor.allowed() || time.Since(s.taken) > pictureLife {
		return 0
	}
	return s.picture.Aspect
}

// JPEG returns the marked picture, or nil if it may not be shown now. All callers share one drawing.
func (s *Shot) JPEG() []byte {
	if s.Aspect() == 0 {
		return nil
	}
	s.drawing.Do(func() { s.jpeg = encode(draw(s.picture, s.marks)) })
	return s.jpeg
}
