// Package human holds the facts about people's bodies that the stages assume.
// Lengths are in metres, and speeds in metres a second.
package human

const (
	// SeatedMouth is the mean height of a seated adult's mouth.
	SeatedMouth = 1.18
	// SeatedSpread is its standard deviation.
	SeatedSpread = 0.07
	// StandingMouth is the mean height of a standing adult's mouth.
	StandingMouth = 1.58
	// StandingSpread is its standard deviation.
	StandingSpread = 0.1
	// MouthHeight is the mean for someone whose posture is unknown.
	MouthHeight = 1.4
	// MouthSpread is its standard deviation.
	MouthSpread = 0.27
	// LowestMouth is the least height of a mouth.
	LowestMouth = 0.85
	// HighestMouth is the greatest.
	HighestMouth = 2.05

	// SlowestWalk is the speed from which someone is walking, and not shifting in their place.
	SlowestWalk = 0.3
	// WalkingSpeed is that of someone who crosses a room.
	WalkingSpeed = 1.0
	// SamePlace is more than someone leans, and less than lies between two chairs.
	SamePlace = 0.35
)
