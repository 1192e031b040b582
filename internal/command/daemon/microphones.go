package daemon

import (
	"slices"
	"strconv"
	"strings"

	"talkerd/array"
	"talkerd/internal/output/metrics"
	"talkerd/internal/sensing"
)

// countFaults sets the series of every channel, for each fault that it can have.
func countFaults(m *metrics.Metrics, room sensing.Room, faults []array.Fault) {
	count := func(channel int, kind array.Condition) {
		has := slices.Contains(faults, array.Fault{Channel: channel, Condition: kind})
		m.MicrophoneFault.WithLabelValues(strconv.Itoa(channel), string(kind)).Set(oneIf(has))
	}
	for _, microphone := range room.Array.Microphones {
		for _, kind := range array.Conditions() {
			count(microphone.Channel, kind)
		}
	}
	if room.Reference != 0 {
		count(room.Reference, array.Miswired)
	}
}

// audioCondition is that of sound that arrives, from so many microphones with these faults. Each remedy is given once.
func audioCondition(microphones int, faults []array.Fault) condition {
	if len(faults) == 0 {
		return condition{state: online}
	}
	var sentences []string
	for i, first := range faults {
		alike := func(fault array.Fault) bool { return fault.Condition == first.Condition }
		if slices.IndexFunc(faults, alike) < i {
			continue
		}
		var causes []string
		for _, fault := range faults {
			if alike(fault) {
				causes = append(causes, fault.Cause())
			}
		}
		if len(causes) == microphones && microphones > 1 {
			causes = []string{"every microphone channel " + first.Condition.Symptom()}
		}
		sentences = append(sentences, strings.Join(causes, ", ")+"; "+first.Remedy())
	}
	return condition{degraded, strings.Join(sentences, "; and ")}
}
