package journal

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"talkerd/fusion"
)

// checkpoint is how often acknowledgements and the open turn's length are saved
// when no event takes them along. A crash repeats, or loses, at most this much of them.
const checkpoint = 5 * time.Second

func newEpoch() string { return strings.ToLower(rand.Text()[:12]) }

// load takes up where the file left off.
func (j *Journal) load() {
	j.ledger = ledger{Format: format, Epoch: newEpoch()}
	j.dirty = true
	if j.options.Path == "" {
		return
	}
	file, saved, err := openStore(j.options.Path)
	if errors.Is(err, errDamaged) {
		file, err = j.startAfresh(err)
	}
	if saved.Epoch != "" {
		j.ledger = saved
	}
	j.store, j.fault = file, err
}

// startAfresh sets a damaged file aside, under a name of its own, and opens a new one.
func (j *Journal) startAfresh(damage error) (*store, error) {
	aside := j.options.Path + ".damaged-" + newEpoch()
	if err := os.Rename(j.options.Path, aside); err != nil {
		return nil, fmt.Errorf("%w, and cannot be set aside: %w", damage, err)
	}
	j.options.Log.Error("set a damaged journal aside, and started a new one", "reason", damage, "file", aside)
	file, _, err := openStore(j.options.Path)
	return file, err
}

// replace gives up a file that proved damaged in use, and the events that only it had. The caller holds j.writing.
func (j *Journal) replace(damaged *store, damage error) {
	if j.store != damaged {
		return
	}
	go damaged.close() // after a panic, bbolt may never release its locks
	file, err := j.startAfresh(damage)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.store, j.fault, j.ledger.Epoch, j.dirty = file, err, newEpoch(), true
	j.giveUp(j.lastSaved(), "the journal is damaged")
	signal(j.appended)
}

func (j *Journal) keepWriting() {
	defer close(j.finished)
	ticker := time.NewTicker(checkpoint)
	defer ticker.Stop()
	for {
		select {
		case <-j.wanted:
		case <-ticker.C:
		case <-j.closing:
			return
		}
		j.Sync()
	}
}

// Sync returns once every event appended so far is on offer to Unpublished.
func (j *Journal) Sync() {
	j.writing.Lock()
	defer j.writing.Unlock()
	j.mu.Lock()
	file, state, events, held, fault := j.store, j.ledger, j.queue, slices.Clone(j.held), j.fault
	idle := len(events) == 0 && !j.dirty && (fault == nil || file == nil)
	j.queue, j.dirty = nil, false
	j.mu.Unlock()
	if idle {
		return
	}

	entries := j.number(events, state)
	var forgotten uint64
	if file != nil {
		wasSound, next := fault == nil, state
		next.Seq += uint64(len(entries))
		forgotten, fault = file.save(next, append(held, entries...), j.options.Keep)
		if fault != nil && wasSound {
			// The file will not know of these numbers, and after a restart would give them out again.
			state.Epoch = newEpoch()
			entries = j.number(events, state)
		}
	}
	j.offer(entries, state.Epoch, forgotten, fault)
	if file != nil && errors.Is(fault, errDamaged) {
		j.replace(file, fault)
	}
}

// number encodes events as the ones that follow state.
func (j *Journal) number(events []fusion.Event, state ledger) (entries []Entry) {
	for _, event := range events {
		event.Epoch, event.Seq = state.Epoch, state.Seq+uint64(len(entries))+1
		payload, err := json.Marshal(event)
		if err != nil {
			j.options.Log.Error("dropped an event that cannot be encoded", "reason", err)
			j.options.Metrics.EventsDropped.Inc()
			continue
		}
		entries = append(entries, Entry{event.Seq, payload})
	}
	return entries
}

// offer hands the outcome of a write to the other methods.
func (j *Journal) offer(entries []Entry, epoch string, forgotten uint64, fault error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.ledger.Epoch, j.fault = epoch, fault
	j.ledger.Seq += uint64(len(entries))
	if j.store != nil && fault == nil {
		j.held = nil
	} else {
		j.held = append(j.held, entries...)
	}
	j.giveUp(forgotten, "the broker has been away for longer than the journal keeps them")
	if excess := len(j.held) - mostInMemory; excess > 0 {
		j.giveUp(j.held[excess-1].Seq, "neither the disk nor the broker takes them")
	}
	signal(j.appended)
}
