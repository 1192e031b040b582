package mqtt

// SnapshotTopic is under a room's Prefix.
const SnapshotTopic = "snapshot"

// Snapshot offers a picture, in place of any that is unsent. jpeg is called when it
// is about to be sent, and returns nil if the picture may no longer be shown.
func (p *Publisher) Snapshot(jpeg func() []byte) {
	p.snapshot.Store(&jpeg)
	p.wake()
}

func (p *Publisher) publishSnapshot(c *connection) {
	if jpeg := p.snapshot.Swap(nil); jpeg != nil {
		if payload := (*jpeg)(); payload != nil {
			p.publish(c, message{SnapshotTopic, payload}, atMostOnce, false)
		}
	}
}
