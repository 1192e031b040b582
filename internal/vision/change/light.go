package change

const (
	// darkest is the grey level that a twentieth of a usable picture exceeds.
	darkest = 36
	// The light changes when litShare of the picture grows brighter, or darker,
	// by litStep at once and little of it goes the other way.
	litShare, litStep = 0.4, 0.06
)

// surveyLight returns the median ratio of brightness, and a fault if the light is at fault.
func surveyLight(luma, reference []float32) (gain float32, fault string) {
	const ratioRange = 0.25 // centred on 1
	var levels, ratios histogram
	for y := 1; y < Height-1; y += probeStep {
		for i := y*Width + 1; i < (y+1)*Width-1; i += probeStep {
			levels.add(luma[i] / 256)
			if max(luma[i], reference[i]) > darkest {
				ratios.add(0.5 + (luma[i]/max(reference[i], 1)-1)/ratioRange)
			}
		}
	}
	ratio := func(q float32) float32 { return 1 + (ratios.quantile(q)-0.5)*ratioRange }
	darker := ratio(litShare) < 1-litStep && ratio(0.9) < 1+litStep
	brighter := ratio(1-litShare) > 1+litStep && ratio(0.1) > 1-litStep
	switch {
	case 256*levels.quantile(0.95) <= darkest:
		return 1, TooDark
	case darker || brighter:
		return 1, LightChange
	}
	return ratio(0.5), ""
}
