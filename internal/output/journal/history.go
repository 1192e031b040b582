package journal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"iter"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"talkerd/fusion"
)

// page is how many events are read in one transaction, which holds up a write that grows the file.
const page = 256

// Turn is one talker's hold on the floor, with the speaker and place that it ended with.
type Turn struct {
	ID      string    `json:"id"`
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	Open    bool      `json:"open,omitempty"`
	Speaker string    `json:"speaker,omitempty"`
	Name    string    `json:"name,omitempty"`
	Zone    string    `json:"zone,omitempty"`
	// Interrupted and Overlap are those of its events.
	Interrupted string         `json:"interrupted,omitempty"`
	Overlap     fusion.Measure `json:"overlap,omitzero"`

	X       fusion.Measure `json:"x,omitzero"`
	Y       fusion.Measure `json:"y,omitzero"`
	Azimuth fusion.Measure `json:"azimuth,omitzero"`
}

// Turns returns, in order, the latest turns that overlap the time from from up to to, at
// most limit of them. Ids that have since been merged are given as the one that was kept,
// and a speaker has the name that their latest turn ended with.
func (j *Journal) Turns(from, to time.Time, limit int) (turns []Turn, err error) {
	var ending fusion.Event
	kept, names := map[string]string{}, map[string]string{}
	open, events := j.newestFirst(&err)
	for event := range events {
		if len(turns) == limit || event.Type == fusion.End && event.Time.Before(from) {
			break
		}
		switch {
		case event.Type == fusion.Merge:
			kept[event.Merged] = cmp.Or(kept[event.Speaker], event.Speaker)
		case event.Type == fusion.End:
			ending = event
			ending.Speaker = cmp.Or(kept[event.Speaker], event.Speaker)
			if _, known := names[ending.Speaker]; !known {
				names[ending.Speaker] = event.Name
			}
		case event.Type == fusion.New && event.ID == ending.ID:
			turn := Turn{
				ID: event.ID, Open: event.ID == open, Speaker: ending.Speaker, Name: names[ending.Speaker], Zone: ending.Zone,
				Interrupted: cmp.Or(kept[event.Interrupted], event.Interrupted), Overlap: ending.Overlap, X: ending.X, Y: ending.Y, Azimuth: ending.Azimuth,
			}
			turn.Start, turn.End = spoken(event, ending)
			if turn.Start.Before(to) && !turn.End.Before(from) {
				turns = append(turns, turn)
			}
		}
	}
	slices.Reverse(turns)
	return turns, err
}

// spoken returns the times of a turn's first and last word, without the delays of its events.
func spoken(start, end fusion.Event) (first, last time.Time) {
	first = cmp.Or(start.Onset, start.Time) // An older journal has no onset.
	return first, first.Add(max(min(fusion.Seconds(end.Duration.Value), end.Time.Sub(first)), 0))
}

// newestFirst returns the id of the open turn, if any, and every event that is
// kept, as if that turn ended now. A failure to read ends them, and is stored in failure.
func (j *Journal) newestFirst(failure *error) (open string, events iter.Seq[fusion.Event]) {
	j.writing.Lock() // During a write, some events are neither queued nor kept.
	j.mu.Lock()
	file, unnumbered, entries, next := j.store, slices.Clone(j.queue), slices.Clone(j.unsaved), j.ledger.Seq+1
	if ending := j.ledger.Ending; ending != nil {
		open, unnumbered = ending.ID, append(unnumbered, *ending)
	}
	j.mu.Unlock()
	j.writing.Unlock()
	slices.Reverse(entries)

	return open, func(yield func(fusion.Event) bool) {
		for _, event := range slices.Backward(unnumbered) {
			if !yield(event) {
				return
			}
		}
		for {
			for _, entry := range entries {
				var event fusion.Event
				if next = entry.Seq; json.Unmarshal(entry.Payload, &event) == nil && !yield(event) {
					return
				}
			}
			if file == nil {
				return
			}
			if entries, *failure = file.before(next); len(entries) == 0 || *failure != nil {
				return
			}
		}
	}
}

// remember keeps the latest events while there is no disk, for Turns and for the disk when it returns. The caller holds j.mu.
func (j *Journal) remember(entries []Entry) {
	if j.store != nil && j.fault == nil {
		j.unsaved = nil
		return
	}
	j.unsaved = append(j.unsaved, entries...)
	j.unsaved = j.unsaved[max(len(j.unsaved)-mostInMemory, 0):]
}

// before returns a page of the events that precede seq, newest first.
func (s *store) before(seq uint64) (entries []Entry, err error) {
	err = guard(func() error {
		return s.db.View(func(tx *bolt.Tx) error {
			defer release(tx)
			events := tx.Bucket(eventsBucket)
			if events == nil {
				return nil
			}
			cursor := events.Cursor()
			k, payload := cursor.Seek(key(seq))
			if k == nil {
				k, payload = cursor.Last()
			}
			for ; k != nil && len(entries) < page; k, payload = cursor.Prev() {
				if at := binary.BigEndian.Uint64(k); at < seq {
					entries = append(entries, Entry{Seq: at, Payload: bytes.Clone(payload)})
				}
			}
			return nil
		})
	})
	return entries, err
}
