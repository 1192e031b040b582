package analyze

import (
	"strings"
	"testing"

	"talkerd/internal/rig/testrig"
)

func TestTheReportHasTheStartAndTheEndOfEachFault(t *testing.T) {
	t.Parallel()
	const muted = "-f lavfi -i anoisesrc=d=24:r=16000:c=pink:a=0.05:seed=1 -af volume=0:enable='between(t,2,8)+between(t,14,20)'"
	_, out := analyzed(t, testrig.File(t, "muted.wav", strings.Fields(muted)...))
	if page := string(read(t, out, "report.html")); strings.Count(page, "channel 1") != 4 || strings.Count(page, "this has ended") != 2 {
		t.Errorf("two mutes are named %d times, and end %d times", strings.Count(page, "channel 1"), strings.Count(page, "this has ended"))
	}
}
