package config_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"talkerd/config"
)

// refusal is a mistake, made by replacing old with new, and the start of the one message that it earns.
type refusal struct{ old, new, want string }

func checkRefusals(t *testing.T, valid string, refusals map[string]refusal) {
	t.Helper()
	for name, mistake := range refusals {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			_, err := config.Load(save(t, folder, strings.Replace(valid, mistake.old, mistake.new, 1)))
			refused, ok := errors.AsType[*config.Error](err)
			if !ok {
				t.Fatalf("got %v, want a refusal", err)
			}
			message := strings.ReplaceAll(err.Error(), folder+"/", "")
			if len(refused.Problems) != 1 || !strings.HasPrefix(message, "room.yaml:"+mistake.want) || refused.Problems[0].Remedy == "" {
				t.Errorf("got  %s\nwant room.yaml:%s...", message, mistake.want)
			}
			if strings.Contains(message, "p@ss") || strings.Contains(message, "hunter2") {
				t.Errorf("the message gives away the password: %s", message)
			}
		})
	}
}

func TestWrongGeometryIsRefusedWithKeyAndLine(t *testing.T) {
	const pose = "  position: [3, 0.1, 2.3]\n  look_at: [3, 3, 0.9]\n  fov: 90.5\n"
	checkRefusals(t, boardroom, map[string]refusal{
		"millimetres":          {"[3.35, 0.12, 1.7]", "[3350, 120, 1700]", "8: array.microphones[2].position: 3350 is not between"},
		"centimetres":          {"[3.35, 0.12, 1.7]", "[335, 12, 170]", "8: array.microphones[2].position: is 170 m from the floor"},
		"board millimetres":    {"[3.35, 0.12, 1.7]", "[32, 0, 0]", "8: array.microphones[2]: channels 1 and 2 are 29 m apart"},
		"one place":            {"3.35", "3.05", "8: array.microphones[2]: channels 1 and 2 are in one place"},
		"channel used twice":   {"channel: 3", "channel: 1", "9: array.microphones[3]: channel 1 is used twice"},
		"channel 0":            {"channel: 1", "channel: 0", "7: array.microphones[1].channel: 0 is not between 1 and 64"},
		"half a channel":       {"channel: 1", "channel: 1.5", "7: array.microphones[1].channel: 1.5 is not a whole number"},
		"no position":          {", position: [3.35, 0.12, 1.7]", "", "8: array.microphones[2].position: is missing"},
		"no height":            {"[3.35, 0.12, 1.7]", "[3.35, 0.12]", "8: array.microphones[2].position: has 2 items"},
		"pair of strangers":    {"[3, 4]]", "[3, 5]]", "11: array.pairs[2]: channels 3 and 5 are not two of"},
		"reference is a mic":   {"reference: 6", "reference: 4", "12: array.reference: channel 4 is a microphone"},
		"yaw without preset":   {"reference: 6", "yaw: 4", "12: array.yaw: places a preset"},
		"area in centimetres":  {"[5.9, 0.5], [5.9, 4.5]", "[490, 50], [490, 450]", "3: room.area: is 489.5 m across"},
		"bow tie":              {"[5.9, 0.5], [5.9, 4.5]", "[5.9, 4.5], [5.9, 0.5]", "3: room.area: has sides that cross"},
		"flat zone":            {"[2, 4.5], [0.5, 4.5]]}", "[3, 3.5]]}", "21: zones[1].area: encloses nothing"},
		"zone out of the room": {"[[0.5, 3.5], [2, 3.5], [2, 4.5], [0.5, 4.5]]", "[[7, 3], [8, 3], [8, 4]]", "21: zones[1].area: lies outside room.area"},
		"empty sector":         {"[-30, 30]", "[30, 30]", "22: zones[2].azimuth: is a sector of no width"},
		"fov in radians":       {"90.5", "1.57", "19: camera.fov: fov is 1.57"},
		"half a pose":          {"  fov: 90.5\n", "", "13: camera.fov: is missing"},
		"landmark in pixels":   {pose, "  landmarks: [{position: [1, 2, 0], image: [640, 360]}]\n", "17: camera.landmarks[1].image: 640 is not between 0 and 1"},
		"landmarks in a line": {
			pose, "  landmarks: [{position: [1, 2, 0], image: [.1, .5]}, {position: [2, 2, 0], image: [.3, .5]}, {position: [3, 2, 0], image: [.5, .5]}, {position: [4, 2, 0], image: [.7, .5]}]\n",
			"17: camera.landmarks: the landmarks lie in a line",
		},
	})
}

func TestMistypedFileIsRefusedWithTheCause(t *testing.T) {
	checkRefusals(t, boardroom, map[string]refusal{
		"unknown key":            {"username", "user: x\n  username", "15: camera.user: is not a known key"},
		"key twice":              {"state_dir: state", "turns: {}", "26: turns: is also given on line 23"},
		"no name":                {"  name: boardroom\n", "", "1: room.name: is missing"},
		"name leaves its topic":  {"name: lectern", "name: a/#", `21: zones[1].name: "a/#" is not a valid name`},
		"zone name twice":        {"name: door", "name: lectern", "22: zones[2].name: the zone on line 21 has that name"},
		"decimal commas":         {"[3.05, 0.12, 1.7]", "[3,05, 0,12, 1,7]", "7: array.microphones[1].position: seems to have a decimal comma"},
		"comma keeps the count":  {"[3.05, 0.12, 1.7]", "[3,05, 2]", "7: array.microphones[1].position: seems to have a decimal comma"},
		"commas and semicolons":  {"[3.05, 0.12, 1.7]", "[3,05;0,12;1,7]", "7: array.microphones[1].position: seems to have a decimal comma"},
		"comma in a scalar":      {"90.5", "90,5", "19: camera.fov: seems to have a decimal comma"},
		"comma in a flow map":    {"2.5}", "2,5}", "23: turns: seems to have a decimal comma"},
		"no space after a colon": {"end: 2.5", "end:2.5", "23: turns.end: has no space after its colon"},
		"a unit":                 {"2.5}", "2.5s}", `23: turns.end: "2.5s" is not a number`},
		"not a number":           {"90.5", "NaN", `19: camera.fov: "NaN" is not a number`},
		"milliseconds":           {"2.5}", "2500}", "23: turns.end: 2500 is not between 0 and 60"},
		"unknown cue":            {"turns: {end: 2.5}", "fusion: {evidence: [array, face]}", `23: fusion.evidence[2]: "face" is not known`},
		"open bracket":           {"[[1, 2], [3, 4]]", "[[1, 2], [3, 4]", "12: is not valid YAML"},
		"one tab among spaces":   {"  reference", "\treference", "12: is not valid YAML: found indentation style that differs from earlier lines, and line 12 has a tab"},
		"pasted from a page":     {"name: board", "name:\u00a0board", "3: is not valid YAML: mapping values are not allowed in this context, and line 2 has a non-breaking space"},
		"too many zones":         {"zones:\n", "zones:\n" + strings.Repeat("  - {}\n", 63), "20: zones: has 65 items"},
		"too many microphones":   {"microphones:\n", "microphones:\n" + strings.Repeat("    - {}\n", 29), "6: array.microphones: has 33 items"},
		"too large":              {"zones", strings.Repeat("#\n", 1<<17) + "zones", " is larger than 256 KiB"},
		"empty":                  {boardroom, "# nothing yet\n", " is empty"},
		"two rooms":              {"state_dir", "---\nstate_dir", "27: starts a second document"},
	})
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	const broker = "broker: mqtt://broker.example"
	checkRefusals(t, boardroom, map[string]refusal{
		"device and source":         {"reference: 6", "source: room.yaml", "12: array.source: is given as well as array.device"},
		"no sound":                  {"  device: UMC1820\n", "", "4: array: has neither device nor source"},
		"missing recording":         {"device: UMC1820", "source: lost.flac", "5: array.source: lost.flac cannot be read: no such file"},
		"missing secret":            {"camera.secret", "lost.secret", "16: camera.password_file: lost.secret cannot be read"},
		"password in address":       {"rtsp://", "rtsp://viewer:" + password + "@", "14: camera.source: has a login in its address"},
		"plain password":            {"mqtt://", "mqtt://viewer:hunter2@", "25: mqtt.broker: has a login in its address"},
		"password alone":            {"  username: viewer\n", "", "13: camera.username: is missing"},
		"no scheme":                 {"mqtt://broker.example", "broker.example:1883", "25: mqtt.broker: is not an address"},
		"wrong scheme":              {"mqtt://", "http://", "25: mqtt.broker: uses http://"},
		"no such port":              {"broker.example", "broker.example:188300", "25: mqtt.broker: is not an address"},
		"ca without TLS":            {broker, broker + "\n  ca: room.yaml", "26: mqtt.ca: has no effect without TLS"},
		"ca is none":                {broker, "broker: ssl://broker.example\n  ca: room.yaml", "26: mqtt.ca: room.yaml holds no certificate"},
		"cert without key":          {broker, "broker: ssl://broker.example\n  cert: room.yaml", "24: mqtt.key: is missing"},
		"open to the network":       {broker, "listen: 0.0.0.0:1883", "25: mqtt.listen: is not a loopback address"},
		"login to embedded":         {broker, "username: room", "25: mqtt.username: has no effect on the embedded broker"},
		"login to a card":           {"reference: 6", "username: room", "12: array.username: has no effect on a file or a device"},
		"camera's ca without TLS":   {"  fov", "  ca: room.yaml\n  fov", "19: camera.ca: has no effect without TLS"},
		"host with a port":          {"state_dir: state", "http: {hosts: ['den.example:80']}", "26: http.hosts[1]: is not a host name"},
		"missing web config":        {"state_dir: state", "http: {web_config: lost.yaml}", "26: http.web_config: lost.yaml cannot be read"},
		"password for a web config": {"state_dir: state", "http: {web_config: camera.secret}", "26: http.web_config: camera.secret cannot be used"},
		"nothing kept":              {"state_dir: state", "journal: {days: 0}", "26: journal.days: 0 is not between"},
		"port alone":                {"state_dir: state", "http: {listen: 8753}", `26: http.listen: "8753" is not an address and a port`},
	})
}

func TestZoneThatCannotBeObservedIsRefused(t *testing.T) {
	const preset = "preset: respeaker-usb-v2, position: [3, 2, 0.8], yaw: 90"
	const line = "microphones: [{channel: 1, position: [3, 2, 1]}, {channel: 2, position: [3.2, 2, 1]}]"
	checkRefusals(t, puck+"zones: [{name: left, azimuth: [90, 180]}]\n", map[string]refusal{
		"table array":    {"azimuth: [90, 180]", "area: [[0, 0], [2, 0], [2, 2]]", "3: zones[1].area: cannot be observed: these microphones give a bearing but no range; give the zone as azimuth"},
		"one microphone": {preset, "microphones: [{channel: 1}]", "3: zones[1].azimuth: cannot be observed: one microphone"},
		"line array":     {preset, line, "3: zones[1].azimuth: cannot be observed: microphones in a line"},
		"array left out": {"zones", "fusion: {evidence: [voice]}\nzones", "4: zones[1].azimuth: cannot be observed: fusion.evidence leaves out array"},
		"unknown preset": {"usb-v2", "usb", `2: array.preset: "respeaker-usb" is not known; use one of respeaker-usb-v2`},
	})
}

func TestAllProblemsAreReportedInOrder(t *testing.T) {
	_, err := config.Load(save(t, t.TempDir(), strings.NewReplacer("state_dir", "statedir", "channel: 2", "channel: two").Replace(boardroom)))
	refused, ok := errors.AsType[*config.Error](err)
	if !ok || len(refused.Problems) != 2 || refused.Problems[0].Line != 8 || refused.Problems[1].Line != 26 {
		t.Errorf("got %v, want problems on lines 8 and 26", err)
	}
}

func TestMissingFileIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lost.yaml")
	_, err := config.Load(path)
	if _, ok := errors.AsType[*config.Error](err); !ok || !strings.HasPrefix(err.Error(), path+": cannot be read: no such file") {
		t.Errorf("got %v", err)
	}
}

func FuzzLoadGivesARoomOrARemedy(f *testing.F) {
	f.Add(boardroom)
	f.Add(puck)
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		room, err := config.Load(save(t, folder, text))
		if refused, ok := errors.AsType[*config.Error](err); ok {
			for _, problem := range refused.Problems {
				if problem.Cause == "" || problem.Remedy == "" {
					t.Errorf("incomplete: %+v", problem)
				}
			}
		} else if err != nil || room.Name == "" || room.Sensing.Array == nil {
			t.Errorf("got %+v, %v", room, err)
		}
	})
}
