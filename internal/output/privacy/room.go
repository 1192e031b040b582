package privacy

import (
	"fmt"

	"talkerd/config"
	"talkerd/internal/output/mqtt"
)

// Forbids returns an error while a room's switch is off. Every command that stores sound or pictures asks it.
func Forbids(room *config.Room) error {
	topic := mqtt.Prefix(room.Name) + mqtt.SwitchTopic
	switch position := Open(room.StateFile(FileName)).Position(); {
	case position.On:
		return nil
	case position.Fault != nil:
		return fmt.Errorf("the privacy switch counts as off: %w; record as a user who can read it, or publish ON to %s", position.Fault, topic)
	default:
		return fmt.Errorf("the privacy switch is off; to record, publish ON to %s while the room's service runs", topic)
	}
}
