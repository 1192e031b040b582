package segment

import (
	"math"

	"talkerd/internal/speech"
	"talkerd/segment/bic"
	"talkerd/segment/blob"
	"talkerd/segment/gmm"
	"talkerd/segment/pca"
	"talkerd/segment/spectral"
)

const (
	cepstra = speech.Coefficients - 1
	// The UBM's size and the count of intermediate clusters are the paper's, and the relevance factor the usual one.
	ubmComponents, intermediateClusters, relevance = 8, 16, 16
	// A hop counts for hopWeight of an independent sample, since a speech sound lasts
	// several; and a voice for enoughHops at most, since it drifts over the minutes.
	hopWeight, enoughHops = 0.2, 1000
	// fitHops are enough to learn the PCA and the UBM from.
	fitHops = 1500
	// Blobs that overlap by less than disjoint are two people's.
	disjoint = 0.2
)

var (
	// The priors of the two Gaussian streams. Only the first few components of the motion join in.
	soundModel = &bic.Model{Dims: cepstra, Weight: hopWeight, Enough: enoughHops, Shrink: 30, Centre: 3}
	movesModel = &bic.Model{Dims: 6, Weight: 0.2, Enough: 100, Shrink: 10, Centre: 1}
	// changes has a low threshold, since a needless cut is mended by merging and a missed one is not.
	changes = bic.Search{Window: 15, Step: 2, Shortest: 8}
)

// paper is the method of Vajaria, Sarkar and Kasturi (2008), sections III and IV.
type paper struct {
	*diarizer
	// joint holds the MFCCs and then the motion, each if there is any, reduced by PCA.
	joint []*bic.Stream
	// sound is nil if too little was heard.
	sound  *bic.Stream
	ubm    gmm.Adapter
	shares pca.Samples // of each hop, among the UBM's components
}

func (d *diarizer) vajaria() []*group {
	p := &paper{diarizer: d}
	p.learnSound()
	if d.motion != nil {
		p.joint = append(p.joint, &bic.Stream{Model: movesModel, X: d.motion.stream.X, First: d.motion.stream.First})
	}
	if p.joint == nil {
		return d.groupsOf(make([]int, len(d.frames)))
	}
	groups := inBatches(p.primitives(), func(batch []*group) []*group { return merge(p.partition(batch), p.closeness) })
	labels := d.labels(withoutSlight(groups))
	for i := range labels { // the frames of a dropped cluster go to the speaker before
		if labels[i] == nobody {
			labels[i] = max(labels[max(i-1, 0)], 0)
		}
	}
	return d.groupsOf(labels)
}

// learnSound reduces the MFCCs by PCA, and trains the UBM on them.
func (p *paper) learnSound() {
	var hops [][]float32
	first := make([]int, len(p.frames)+1)
	for i, frame := range p.frames {
		for h := range frame.MFCCs {
			hops = append(hops, frame.MFCCs[h][:])
		}
		first[i+1] = len(hops)
	}
	if len(hops) < cepstra*fewestSamples {
		return
	}
	basis := pca.Fit(thinned(hops, fitHops), cepstra, 0)
	p.sound = &bic.Stream{Model: soundModel, X: pca.NewSamples(cepstra, len(hops)), First: first}
	var z [cepstra]float32
	for i, hop := range hops {
		basis.Project(z[:], hop)
		p.sound.X.Set(i, z[:])
	}
	some := make(pca.Samples, cepstra)
	for dim, column := range p.sound.X {
		some[dim] = thinned(column, fitHops)
	}
	p.ubm = gmm.Adapter{UBM: gmm.Train(some, ubmComponents), Weight: hopWeight, Enough: enoughHops, Relevance: relevance}
	p.joint, p.shares = append(p.joint, p.sound), pca.NewSamples(ubmComponents, len(hops))
	p.ubm.UBM.Shares(p.shares, make([]float32, len(hops)), p.sound.X)
}

// primitives cuts the frames at the BIC change points of the joint stream. A group's sums are each stream's, and then the UBM's.
func (p *paper) primitives() []*group {
	starts := make([]bool, len(p.frames))
	for _, a := range p.cut(func(int) bool { return false }) {
		for _, frame := range changes.Changes(p.joint, a.from, a.to) {
			starts[frame] = true
		}
	}
	singles := p.singles(p.cut(func(frame int) bool { return starts[frame] }))
	for _, g := range singles {
		from, to := g.atoms[0].from, g.atoms[0].to
		for _, stream := range p.joint {
			sums := make(bic.Stats, stream.Model.Size())
			stream.Gather(sums, from, to)
			g.sums = append(g.sums, sums...)
		}
		if p.sound != nil {
			sums := make(gmm.Stats, p.ubm.Size())
			p.ubm.Gather(sums, p.sound.X, p.shares, p.sound.First[from], p.sound.First[to])
			g.sums = append(g.sums, sums...)
		}
	}
	return singles
}

// deltaBIC returns the log odds that two groups have two sources, by the first so many streams.
func (p *paper) deltaBIC(a, b *group, streams int) (delta float64) {
	from := 0
	for _, stream := range p.joint[:streams] {
		m := stream.Model
		first, second := a.sums[from:][:m.Size()], b.sums[from:][:m.Size()]
		delta, from = delta+m.Evidence(first)+m.Evidence(second)-m.Pooled(first, second), from+m.Size()
	}
	return delta
}

// partition returns the intermediate clusters: the parts of the graph whose edges are the probabilities of one source.
func (p *paper) partition(groups []*group) (clusters []*group) {
	// self keeps a lone odd atom from being cheaper to keep than to cut off, and faint keeps the graph connected.
	const self, faint = 0.05, 1e-4
	affinity := pca.NewSamples(len(groups), len(groups))
	for i, a := range groups {
		a.look, affinity[i][i] = nil, self
		for j, b := range groups[:i] {
			affinity[i][j] = float32(faint + 1/(1+math.Exp(p.deltaBIC(a, b, len(p.joint)))))
			affinity[j][i] = affinity[i][j]
		}
	}
	for _, members := range spectral.Partition(affinity, intermediateClusters) {
		g := groups[members[0]]
		for _, member := range members[1:] {
			g.absorb(groups[member])
		}
		g.look, clusters = p.lookAt(g.atoms), append(clusters, g)
	}
	return clusters
}

// closeness falls with the joint distance of equation 7. It is 0 where the joint stop rule
// holds: BIC finds two sources, or two blobs that can be trusted do not meet.
func (p *paper) closeness(a, b *group) float64 {
	overlap, beta := blobsAgree(a.look, b.look)
	if p.deltaBIC(a, b, 1) > 0 || beta > 0.5 && overlap < disjoint {
		return 0
	}
	var voices, blobs float64
	if p.sound != nil {
		mixture := len(a.sums) - p.ubm.Size()
		voices = p.ubm.Adapt(a.sums[mixture:]).Distance(p.ubm.Adapt(b.sums[mixture:])) // equation 2
	}
	if beta > 0 {
		blobs, _ = blob.Compare(a.look.blob, b.look.blob) // equation 5
	}
	return 1 / (1 + (2-beta)*voices + beta*blobs)
}
