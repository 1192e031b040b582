package analyze

import (
	"talkerd/config"
	"talkerd/fusion"
	"talkerd/internal/output/heatmaps"
	"talkerd/internal/pipeline"
)

// heatArchive saves the heatmaps of the frames of speech, if they were asked for.
type heatArchive struct {
	folder *folder
	writer *heatmaps.Writer // nil if none are saved
}

func newHeatArchive(out *folder, room *config.Room, options Options) (heatArchive, error) {
	possible := room.Sensing.Cues().Has(fusion.VideoCues)
	if options.Heatmaps && !possible {
		options.Log.Warn("no heatmaps are written: they need a camera, and cca, eigenblob or mi in fusion.evidence")
	}
	if !options.Heatmaps || !possible {
		// An older archive would be scored as if it belonged to the new frames.
		out.names = append(out.names, heatmaps.FileName)
		return heatArchive{}, nil
	}
	file, err := out.create(heatmaps.FileName)
	if err != nil {
		return heatArchive{}, err
	}
	return heatArchive{out, heatmaps.NewWriter(file)}, nil
}

func (h heatArchive) add(frame fusion.Frame, stages *pipeline.Pipeline) error {
	if h.writer == nil || !frame.Speaking {
		return nil
	}
	if heat := stages.Heatmap(); heat != nil {
		if err := h.writer.Add(frame.T, heat); err != nil {
			return h.folder.Explain(err)
		}
	}
	return nil
}

func (h heatArchive) finish() error {
	if h.writer != nil {
		if err := h.writer.Close(); err != nil {
			return h.folder.Explain(err)
		}
	}
	return nil
}
