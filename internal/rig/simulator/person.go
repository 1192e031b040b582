package simulator

import (
	"slices"
	"strconv"

	"gonum.org/v1/gonum/spatial/r2"

	"talkerd/floor"
	"talkerd/internal/rig/simulator/noise"
	"talkerd/internal/rig/simulator/voice"
)

// Person is someone in the room.
type Person struct {
	// Path is where they are when, in order of time. They stay at its ends.
	Path []Stop
	// Talks is when they speak, in order of time.
	Talks []Span
	// Voice, if left empty, is voice.Synthetic of their index.
	Voice voice.Voice
	// Level is their loudness, relative to a usual talker's.
	Level float64
	// Taller is how much higher than usual their mouth is: 1.2 m seated, 1.55 m standing.
	Taller float64
	// Habit is what they do while they do not speak.
	Habit Habit
	// Reserve runs from 0, for one who speaks with both hands, to 1, for one who moves only head and mouth.
	Reserve float64
	// Dress, unless zero, chooses their clothes: people with the same one look alike.
	Dress uint64
	// Outsider marks speech that should not be reported. It is left out of the truth.
	Outsider bool
}

// Habit is a way to move while listening.
type Habit int

// The ways to move while listening.
const (
	Attentive Habit = iota // shifts a little, and nods now and then
	Still                  // moves neither body nor head, even while speaking
	Fidgets
	TakesNotes
	Swivels
)

// Stop is a point of a path. Between two stops at different places, a person walks in a straight line.
type Stop struct {
	T      float64
	Place  r2.Vec
	Facing float64
	Seated bool
}

// Name returns the truth's name for the person with an index: A, B, C and so on.
func Name(index int) string {
	if index < 26 {
		return string(rune('A' + index))
	}
	return "P" + strconv.Itoa(index+1)
}

// Seated returns a person who sits at a place and faces an azimuth.
func Seated(x, y, facing float64) Person {
	return Person{Path: []Stop{{Place: r2.Vec{X: x, Y: y}, Facing: facing, Seated: true}}}
}

// Standing returns a person who stands at a place and faces an azimuth.
func Standing(x, y, facing float64) Person {
	return Person{Path: []Stop{{Place: r2.Vec{X: x, Y: y}, Facing: facing}}}
}

// Talking returns the person with one more turn.
func (p Person) Talking(start, end float64) Person {
	p.Talks = append(slices.Clip(p.Talks), Span{start, end})
	return p
}

// Walking returns the person with one more walk, at a speed in metres a
// second. They leave at a time, pass the points via, and end at a stop, whose T is worked out.
func (p Person) Walking(leave, speed float64, to Stop, via ...r2.Vec) Person {
	last := p.Last()
	last.T = max(leave, last.T)
	p.Path = append(slices.Clip(p.Path), last)
	for _, place := range via {
		p = p.reaching(Stop{Place: place, Facing: floor.Azimuth(p.Last().Place, place)}, speed)
	}
	return p.reaching(to, speed)
}

func (p Person) reaching(stop Stop, speed float64) Person {
	stop.T = p.Last().T + r2.Norm(r2.Sub(stop.Place, p.Last().Place))/speed
	p.Path = append(p.Path, stop)
	return p
}

// Last returns the end of the person's path.
func (p Person) Last() Stop { return p.Path[len(p.Path)-1] }

// A stance is where a person is on their path.
type stance struct {
	place   r2.Vec
	facing  float64
	seated  float64 // 0 to 1
	walking float64 // 0 to 1
}

func (p *Person) stance(t float64) stance {
	const settle = 0.6 // seconds to rise, sit or turn
	next := slices.IndexFunc(p.Path, func(s Stop) bool { return s.T > t })
	if next <= 0 {
		stop := p.Path[(next+len(p.Path))%len(p.Path)]
		return stance{place: stop.Place, facing: stop.Facing, seated: stop.sitting()}
	}
	from, to := p.Path[next-1], p.Path[next]
	share := (t - from.T) / (to.T - from.T)
	if from.Place == to.Place {
		return stance{from.Place, turn(from.Facing, to.Facing, share), noise.Mix(from.sitting(), to.sitting(), share), 0}
	}
	ramp := min(settle, (to.T-from.T)/2)
	left, arrived := noise.Ease((t-from.T)/ramp), 1-noise.Ease((to.T-t)/ramp)
	return stance{
		place:   r2.Add(from.Place, r2.Scale(share, r2.Sub(to.Place, from.Place))),
		facing:  turn(turn(from.Facing, floor.Azimuth(from.Place, to.Place), left), to.Facing, arrived),
		seated:  from.sitting()*(1-left) + to.sitting()*arrived,
		walking: left - arrived,
	}
}

func (s Stop) sitting() float64 {
	if s.Seated {
		return 1
	}
	return 0
}

// turn returns the azimuth a share of the short way from one to another.
func turn(from, to, share float64) float64 { return from + share*floor.Turn(from, to) }
