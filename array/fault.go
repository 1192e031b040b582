package array

// Condition is what is wrong with a microphone.
type Condition string

// The conditions that Health finds. A reversed microphone is corrected; the others are left out.
const (
	Dead     Condition = "dead"
	Clipping Condition = "clipping"
	Noisy    Condition = "noisy"
	Reversed Condition = "reversed"
)

// Conditions lists every Condition.
func Conditions() []Condition { return []Condition{Dead, Clipping, Noisy, Reversed} }

// Fault names a microphone that does not work as it should, by its channel.
type Fault struct {
	Channel   int
	Condition Condition
}
