package ekf

import (
	"talkerd/tdoa"
)

const (
	// A trail keeps this share of its evidence from frame to frame: more for a talker who has long been still.
	walkingMemory, stillMemory = 0.87, 0.95
	// A fit moves a talker only if it reaches fitScore, and a share of their usual score: in a
	// weak frame an echo is as good as the direct path. One who is still can wait for the best frames.
	fitScore, walkingShare, stillShare = 9.0, 0.6, 0.85
	// jumpMargin is how many times better one fit must score than another to be preferred.
	jumpMargin = 1.15
	// borneOut is the least score of a fit, relative to the match of the signature, if the two are of one source.
	borneOut = 0.45
	// onTrail is the least evidence at a filter, relative to the best of its trail, for it not to be lost.
	onTrail = 0.85
)

// follow updates the position of a talker who is a source of the residue. The
// filter leads, as long as it stays on the trail and no fit at the trail's end is clearly better.
func (t *Tracker) follow(k *talker) {
	keep := float32(walkingMemory + (stillMemory-walkingMemory)*k.stillness())
	if !k.followed(t.now) {
		keep /= 2
		k.filter = t.space.start(cell{centre: k.position()})
	}
	if k.depth > 0 {
		t.scout.extend(k.trail, keep)
	}
	site := t.scout.end(k.trail)
	lost := t.scout.near(k.trail, k.position(), leaning/2) < onTrail*k.trail[site]
	t.fitter.fit(&k.fit, &k.filter, t.survey, t.residue)
	t.fitAfresh(site, t.residue)

	good := t.goodScore(k)
	switch {
	case t.fresh.score > max(good, jumpMargin*k.fit.score):
		t.jump(k)
	case k.fit.score > good && (!lost || k.fit.score > jumpMargin*t.fresh.score && t.space.apart(t.fresh.position(), k.position()) < samePlace):
		t.move(k, &k.fit)
	case lost && k.speed() < walkingPace:
		if t.fresh.score <= good {
			t.fitAfresh(site, k.signature.Correlation)
		}
		t.jump(k)
	}
}

// hold updates the position of a still talker who is known by their signature, without
// their trail. It reports whether the direct path bears the signature out.
func (t *Tracker) hold(k *talker) bool {
	if t.fitter.fit(&k.fit, &k.filter, t.survey, t.residue); k.fit.score < borneOut*k.match {
		return false
	}
	if k.strength = k.match; k.fit.score > t.goodScore(k) {
		t.move(k, &k.fit)
	}
	return true
}

// goodScore is what a fit must score to move a talker.
func (t *Tracker) goodScore(k *talker) float64 {
	return max(t.space.chance*fitScore, (walkingShare+(stillShare-walkingShare)*k.stillness())*k.clarity)
}

// fitAfresh sets t.fresh to the source of c at a site.
func (t *Tracker) fitAfresh(site int, c *tdoa.Correlation) {
	prior := t.space.start(t.scout.best(site))
	t.fitter.fit(&t.fresh, &prior, t.survey, c)
}

// jump restarts a talker's filter from t.fresh. Further than they can have gone, that is another place, with another id.
func (t *Tracker) jump(k *talker) {
	distance := t.space.apart(t.fresh.position(), k.position()) - k.stray(t.now)
	if distance > samePlace/2 {
		k.forgetVoice()
	}
	if distance > samePlace {
		t.roster.resettle(k, t.fresh.position(), t.heard)
	} else if t.space.ranging {
		k.rejoin(&t.fresh.filter, t.now)
	}
	k.fit.copy(&t.fresh)
	t.move(k, &k.fit)
}

// move puts a talker where a fit says.
func (t *Tracker) move(k *talker, f *fit) {
	ignorance := t.space.ignorance(f.position())
	vagueness := t.fitter.replay(&ignorance, t.survey, f.matches)
	k.move(t.now, f, &vagueness)
	t.space.anchor(&k.filter)
}
