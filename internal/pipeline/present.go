package pipeline

import "talkerd/fusion"

// People returns everyone who is believed to be in the room.
func (p *Pipeline) People() []fusion.Person { return p.decider.People() }
