package config

import "testing"

func TestTheServicesRoomsHaveItsStateWhoeverAsks(t *testing.T) {
	t.Setenv("STATE_DIRECTORY", "")
	t.Setenv("XDG_STATE_HOME", "/state")
	for path, want := range map[string]string{"/etc/talkerd/den.yaml": "/var/lib/talkerd", "/srv/den.yaml": "/state/talkerd"} {
		if got := readStateDir(value{}, path); got != want {
			t.Errorf("%s keeps its state in %s, want %s", path, got, want)
		}
	}
}
