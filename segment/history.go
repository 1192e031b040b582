package segment

import (
	"slices"

	"talkerd/segment/cluster"
)

const (
	// historyFrames bounds the speech that reviews look at, and speakerFrames any one person's share of it.
	historyFrames = 2400
	speakerFrames = 400
	// mostSpeakers are remembered. Beyond that, whoever has been silent longest is forgotten.
	mostSpeakers = 32
)

// history is the speech that is remembered: the latest of each speaker, in order of time.
type history struct {
	entries []entry
	// spare frames are used again, so that a full history allocates nothing.
	spare []*cluster.Frame
}

type entry struct {
	frame *cluster.Frame
	// given is the id that the frame was published with, after any merges, or 0.
	given int
}

// blank returns a frame to fill in and add.
func (h *history) blank() *cluster.Frame {
	if len(h.spare) == 0 {
		return new(cluster.Frame)
	}
	frame := h.spare[len(h.spare)-1]
	h.spare = h.spare[:len(h.spare)-1]
	return frame
}

func (h *history) add(frame *cluster.Frame, given int) {
	h.entries = append(h.entries, entry{frame, given})
}

func (h *history) rename(from, into int) {
	for i := range h.entries {
		if h.entries[i].given == from {
			h.entries[i].given = into
		}
	}
}

// trim drops the oldest frames of those who have most, until the history is within
// its bounds. labels say who speaks in its first frames; the rest are all kept. With
// recycle, nothing else may hold the frames.
func (h *history) trim(labels []int, recycle bool) {
	counts := map[int]int{}
	for _, label := range slices.Backward(labels) {
		if counts[label] > 0 || len(counts) < mostSpeakers {
			counts[label]++
		}
	}
	share := speakerFrames
	for kept(counts, share) > historyFrames {
		share--
	}
	taken, first := map[int]int{}, len(labels)
	for i, label := range slices.Backward(labels) {
		if taken[label] < min(counts[label], share) {
			taken[label]++
			first--
			h.entries[first] = h.entries[i]
		} else if recycle {
			h.spare = append(h.spare, h.entries[i].frame)
		}
	}
	h.entries = slices.Delete(h.entries, 0, first)
}

// kept returns how many frames remain if nobody has more than share.
func kept(counts map[int]int, share int) (total int) {
	for _, count := range counts {
		total += min(count, share)
	}
	return total
}
