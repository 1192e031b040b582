package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"talkerd/config"
	"talkerd/internal/output/journal"
	"talkerd/internal/output/mqtt"
	"talkerd/internal/output/privacy"
)

// state tries the folder of the journal and the privacy switch, and reads the switch.
func state(room *config.Room) []Finding {
	const stakes = "so the journal and the privacy switch would not outlast a restart"
	path := room.StateFile(journal.FileName)
	if path == "" {
		return []Finding{found(Failed, "state", "this user has no home, %s; set state_dir", stakes)}
	}
	findings := []Finding{found(OK, "state", "%s can hold the journal and the privacy switch", filepath.Dir(path))}
	if err := tryWriting(path); err != nil {
		findings[0] = found(Failed, "state", "%v, %s; check as the service's user, and give that user %s or set state_dir to another folder", err, stakes, room.StateDir)
	}
	if position := privacy.Open(room.StateFile(privacy.FileName)).Position(); !position.On {
		reason := "the switch is off"
		if position.Fault != nil {
			reason += " (" + position.Fault.Error() + ")"
		}
		findings = append(findings, found(Warning, "privacy", "%s, so the daemon opens no device; publish ON to %s", reason, mqtt.Prefix(room.Name)+mqtt.SwitchTopic))
	}
	return findings
}

// tryWriting says why path could not be written. It leaves nothing behind: a folder that root made would shut the service out.
func tryWriting(path string) error {
	if file, err := os.OpenFile(path, os.O_RDWR, 0); err == nil {
		file.Close()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for folder := filepath.Dir(path); ; folder = filepath.Dir(folder) {
		probe, err := os.CreateTemp(folder, ".talkerd-")
		if err == nil {
			_, err = probe.WriteString("is there space?")
			return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
		}
		if !errors.Is(err, fs.ErrNotExist) || folder == filepath.Dir(folder) {
			return err
		}
	}
}
