package analyze

import (
	"log/slog"
	"slices"

	"talkerd/array"
	"talkerd/internal/output/report"
	"talkerd/internal/pipeline"
)

// faultLog logs and reports the start and the end of each fault of the microphones, and the first time that each fault of the picture appears.
type faultLog struct {
	log  *slog.Logger
	page *report.Report
	// microphones are the faults of the latest frame.
	microphones []array.Fault
	video       []string
}

func (f *faultLog) note(result pipeline.Result) {
	t := result.Frame.T
	for _, fault := range f.microphones {
		if !slices.Contains(result.Faults, fault) {
			text := "this has ended: " + fault.Cause()
			f.log.Info(text, "t", t)
			f.page.Note(t, text)
		}
	}
	for _, fault := range result.Faults {
		if !slices.Contains(f.microphones, fault) {
			f.log.Warn(fault.String(), "t", t)
			f.page.Note(t, fault.String())
		}
	}
	f.microphones = result.Faults
	if fault := result.VideoFault; fault != "" && !slices.Contains(f.video, fault) {
		f.video = append(f.video, fault)
		f.log.Warn("the picture cannot be used", "reason", fault, "t", t)
		f.page.Note(t, "the picture cannot be used: "+fault)
	}
}
