// Package e2e tests the built binary as an integrator uses it: with a room
// file, a sound card, a camera and a broker, and from the outside only. Its
// rooms are simulated and play in real time.
package e2e
