package check

import (
	"context"
	"log/slog"

	"talkerd/config"
	"talkerd/internal/command/voices"
	"talkerd/internal/input/models"
)

// Voices names the speaker model, and reads the room's enrolled voices as the daemon would.
func Voices(ctx context.Context, room *config.Room, log *slog.Logger) Finding {
	model, err := models.Load(room.Models)
	if err != nil {
		return found(Failed, "voices", "%v", err)
	}
	switch known, err := voices.Load(ctx, model, room.Voices, log); {
	case room.Voices == "":
		return found(OK, "voices", "nobody is named, and nothing about a voice is stored; the speaker model is %s", model.Name())
	case err != nil:
		return found(Failed, "voices", "%v", err)
	case len(known) == 0:
		return found(Warning, "voices", "%s has no sound file; add people with `talkerd enrol`; the speaker model is %s", room.Voices, model.Name())
	default:
		return found(OK, "voices", "%d enrolled in %s; the speaker model is %s", len(known), room.Voices, model.Name())
	}
}
