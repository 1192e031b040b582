// Package human holds the facts about people's bodies that the stages assume.
// Lengths are in metres, and speeds in metres a second.
package human

const (
	// SeatedMouth and StandingMouth are the mean heights of an adult's mouth,
	// and SeatedSpread and StandingSpread their standard deviations.
	SeatedMouth, SeatedSpread     = 1.18, 0.07
	StandingMouth, StandingSpread = 1.58, 0.1
	// MouthHeight and MouthSpread are the same for someone whose posture is unknown.
	MouthHeight, MouthSpread = 1.4, 0.27
	// LowestMouth and HighestMouth bound it.
	LowestMouth, HighestMouth = 0.85, 2.05

	// SlowestWalk is the speed from which someone is walking, and not shifting in their place.
	SlowestWalk = 0.3
	// WalkingSpeed is that of someone who crosses a room.
	WalkingSpeed = 1.0
	// SamePlace is more than someone leans, and less than lies between two chairs.
	SamePlace = 0.35
)
