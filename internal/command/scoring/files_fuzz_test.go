package scoring

import (
	"strings"
	"testing"
)

func FuzzALineOfTruthGivesAnErrorOrAUsableRecord(f *testing.F) {
	f.Add("SPEAKER name 1 2.03 4.94 <NA> <NA> A <NA> <NA>")
	f.Add(`{"t":1.2,"speaker":"A","x":2.5,"y":3.1,"box":[0,0,1,1]}`)
	f.Fuzz(func(t *testing.T, line string) {
		if line = strings.TrimSpace(line); line == "" {
			t.Skip()
		}
		if span, err := parseRTTM(line); span != nil && (err != nil || !(span.Start >= 0 && span.End >= span.Start && span.End <= 2*maxSeconds)) {
			t.Errorf("got %+v, %v", span, err)
		}
		if truth, err := truthParser()(line); (truth == nil) == (err == nil) {
			t.Errorf("got %+v, %v", truth, err)
		}
	})
}
