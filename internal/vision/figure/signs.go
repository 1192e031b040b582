package figure

const (
	// The usual appearance of a head is that of the last second, and its flicker is of the last three.
	usualGain, flickerGain = 0.1, 0.03
	// screenFlicker, in levels of chroma, halves a figure's likeness. A head that turns has half of it.
	screenFlicker = 8
	// stirFill of the brief silhouette round a head and chest is a sign of life.
	stirFill = 0.015
	// Each picture with a sign of life earns stirCredit pictures of stillness, up to mostCredit. Everyone has graceCredit.
	stirCredit, mostCredit, graceCredit = 5, 1200, 30
	// Nobody talks for idlePictures without stirring.
	idlePictures = 20
	// A head that is otherLevels brighter or darker than usual may be the wall behind it, and keeps otherCredit of its credit.
	otherLevels, otherCredit = 18, 0.2
)

// signs tell a person from two things that leave a person's shape in the
// silhouette: a moving screen, and the place that someone has walked away from.
type signs struct {
	usual [3]look
	// flicker is how far the colours depart from the usual.
	flicker float32
	// credit is how many more pictures the figure may keep quite still for.
	credit float32
	// idle is how many pictures have passed without a sign of life.
	idle int
}

// watch takes in picture number age of a figure whose head is h.
func (s *signs) watch(brief *scene, h head, age float32) {
	now := brief.appearance(h)
	if age == 1 {
		s.usual = now
	}
	s.flicker += max(1/age, flickerGain) * ((now[1].gap(s.usual[1])+now[2].gap(s.usual[2]))/2 - s.flicker)
	if s.idle++; brief.stirs(h) {
		s.credit, s.idle = min(s.credit+stirCredit, mostCredit), 0
	}
	if now[0].gap(s.usual[0]) > otherLevels {
		s.credit = min(s.credit, otherCredit*s.credit)
	}
	s.credit--
	for i := range now {
		s.usual[i].approach(&now[i], max(1/age, usualGain))
	}
}

// steadiness is near 1 for a head, and near 0 for a screen.
func (s *signs) steadiness() float32 {
	screen := s.flicker * s.flicker / (screenFlicker * screenFlicker)
	return 1 / (1 + screen*screen)
}

func (s *signs) gone() bool { return s.credit < -graceCredit }

// stirs reports whether anything moves about h and the chest below it.
func (s *scene) stirs(h head) bool {
	tall := h.size * s.stretch
	return s.mean(h.x-h.size, h.y-tall, h.x+h.size, h.y+2*tall, 0) > stirFill
}
