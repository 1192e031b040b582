package dashboard

import (
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// heartbeat is the longest that a stream stays silent, so that each end can tell when the other has gone.
	heartbeat = time.Second
	// patience is how long a viewer may take over one message before it is hung up on.
	patience = 10 * time.Second
	// mostStreams is how many may be open. One more ends the oldest: until its buffers fill, a
	// viewer that has died looks like any other, and one that is alive connects again by itself.
	mostStreams = 32
)

// streams are the answers that go on until the viewer leaves.
type streams struct {
	mu sync.Mutex
	// ends has a channel for each, the oldest first, which is closed to end it.
	ends []chan struct{}
}

// serve sends a message at once, again when the channel that came with it is closed or a heartbeat has passed, and so on.
func (s *streams) serve(w http.ResponseWriter, r *http.Request, contentType string, next func() (message []byte, changed <-chan struct{})) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds messages back
	if r.Method == http.MethodHead {
		return
	}
	end := s.join()
	defer s.leave(end)
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Time{})
	for {
		message, changed := next()
		_ = control.SetWriteDeadline(time.Now().Add(patience))
		if _, err := w.Write(message); err != nil || control.Flush() != nil {
			return
		}
		select {
		case <-changed:
		case <-time.After(heartbeat):
		case <-end:
			return
		case <-r.Context().Done():
			return
		}
	}
}

func (s *streams) join() chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.ends) == mostStreams {
		close(s.ends[0])
		s.ends = slices.Delete(s.ends, 0, 1)
	}
	s.ends = append(s.ends, make(chan struct{}))
	return s.ends[len(s.ends)-1]
}

func (s *streams) leave(end chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ends = slices.DeleteFunc(s.ends, func(other chan struct{}) bool { return other == end })
}
