package mqtt

// SnapshotTopic is under a room's Prefix.
const SnapshotTopic = "snapshot"

// Snapshot offers a picture, in place of any that is unsent. jpeg is called when it
// is about to be sent, and returns nil if the picture may no longer be shown.
func (p *Publisher) Snapshot(jpeg func() []byte) {
	p.snapshot.Store(&jpeg)
	p.wake()
}

func (s *session) publishSnapshot() {
	if jpeg := s.snapshot.Swap(nil); jpeg != nil {
		if payload := (*jpeg)(); payload != nil {
			s.publish(message{SnapshotTopic, payload}, atMostOnce, false)
		}
	}
}
