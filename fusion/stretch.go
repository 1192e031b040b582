package fusion

import "slices"

// bridge is the longest gap, in seconds, within a stretch of speech. A second talker is heard only now and then under the first.
const bridge = 0.6

// stretch is one person's speech since their last pause, whether or not they were the dominant talker.
type stretch struct {
	speaker string
	// onset and last are the media times at which its first frame began and its latest ended.
	onset, last float64
	// overlap is the seconds of it in which someone else spoke too.
	overlap float64
}

// stretches holds one for each person who has spoken within the last bridge. Speech without an id has the speaker "".
type stretches []stretch

// follow takes in a frame.
func (all *stretches) follow(frame Frame) {
	*all = slices.DeleteFunc(*all, func(s stretch) bool { return !frame.Speaking || frame.T-s.last > bridge+FramePeriod+tick })
	if !frame.Speaking {
		return
	}
	all.extend(frame.Speaker, frame)
	for _, other := range frame.Others {
		if other.Speaker != "" {
			all.extend(other.Speaker, frame)
		}
	}
}

func (all *stretches) extend(speaker string, frame Frame) {
	s := all.of(speaker)
	if s == nil {
		onset := frame.T - FramePeriod
		// An id may come a few frames after the speech that it belongs to.
		if unknown := all.of(""); unknown != nil && speaker == frame.Speaker && unknown.last+tick >= onset {
			onset = unknown.onset
		}
		*all = append(*all, stretch{speaker: speaker, onset: onset})
		s = all.of(speaker)
	}
	if s.last = frame.T; len(frame.Others) > 0 {
		s.overlap += FramePeriod
	}
}

// of returns a speaker's stretch, or nil.
func (all stretches) of(speaker string) *stretch {
	if i := slices.IndexFunc(all, func(s stretch) bool { return s.speaker == speaker }); i >= 0 {
		return &all[i]
	}
	return nil
}
