package metrics

import (
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
)

func TestRoomsShareNoSeriesAndStartAtZero(t *testing.T) {
	New("hall").Frames.Inc()
	const want = `# HELP talkerd_frames_total Frames computed, ten for each second of sound.
# TYPE talkerd_frames_total counter
talkerd_frames_total 0
# HELP talkerd_room_info The room that this daemon serves.
# TYPE talkerd_room_info gauge
talkerd_room_info{room="den"} 1
`
	if err := testutil.GatherAndCompare(New("den").Registry, strings.NewReader(want), "talkerd_frames_total", "talkerd_room_info"); err != nil {
		t.Error(err)
	}
}

func TestNamesFollowTheConventions(t *testing.T) {
	if problems, err := testutil.GatherAndLint(New("den").Registry); err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
}
