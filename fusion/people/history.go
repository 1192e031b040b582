package people

import (
	"slices"

	"talkerd/segment"
)

const (
	// historyFrames bounds the speech that is clustered again, and speakerFrames any one person's share of it.
	historyFrames, speakerFrames = 2400, 400
	// mostPeople are remembered. Beyond that, whoever has been silent longest is forgotten.
	mostPeople = 32
)

// history is the speech that is remembered: the latest of each person, in order of time.
type history struct {
	entries []entry
	// spare frames are used again, so that a full history allocates nothing.
	spare []*segment.Frame
}

type entry struct {
	frame *segment.Frame
	// owner is believed to have spoken the frame, and given had it live, after any merges. Either may be nil.
	owner, given *person
}

// blank returns an empty frame, which may still have storage for its motion.
func (h *history) blank() *segment.Frame {
	if len(h.spare) == 0 {
		return new(segment.Frame)
	}
	frame := h.spare[len(h.spare)-1]
	h.spare = h.spare[:len(h.spare)-1]
	frame.Voice.Clear()
	frame.Given, frame.Figures, frame.MFCCs = 0, frame.Figures[:0], frame.MFCCs[:0]
	return frame
}

func (h *history) add(frames []*segment.Frame, given *person) {
	for _, frame := range frames {
		h.entries = append(h.entries, entry{frame, given, given})
	}
}

// trim drops the oldest frames of those who have most, until the history is within its bounds. With recycle, nothing else may hold the frames.
func (h *history) trim(recycle bool) {
	counts := map[*person]int{}
	for _, e := range slices.Backward(h.entries) {
		if counts[e.owner] > 0 || len(counts) < mostPeople {
			counts[e.owner]++
		}
	}
	share := speakerFrames
	for kept(counts, share) > historyFrames {
		share--
	}
	taken, first := map[*person]int{}, len(h.entries)
	for _, e := range slices.Backward(h.entries) {
		if taken[e.owner] < min(counts[e.owner], share) {
			taken[e.owner]++
			first--
			h.entries[first] = e
		} else if recycle {
			h.spare = append(h.spare, e.frame)
		}
	}
	h.entries = slices.Delete(h.entries, 0, first)
}

// kept returns how many frames remain if nobody has more than share.
func kept(counts map[*person]int, share int) (total int) {
	for _, count := range counts {
		total += min(count, share)
	}
	return total
}
