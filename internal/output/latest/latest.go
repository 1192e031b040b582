// Package latest hands the newest of a series of values from a writer that
// never waits to any number of readers, each of which skips what it is too slow for.
package latest

import "sync"

// Value starts as the zero T, and is safe for concurrent use. With no reader waiting, a change allocates nothing.
type Value[T any] struct {
	mu      sync.Mutex
	value   T
	changed chan struct{}
}

// Set replaces the value, and wakes its readers.
func (v *Value[T]) Set(value T) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.value = value
	if v.changed != nil {
		close(v.changed)
		v.changed = nil
	}
}

// Get returns the value, and a channel that is closed when there is a newer one.
func (v *Value[T]) Get() (value T, changed <-chan struct{}) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.changed == nil {
		v.changed = make(chan struct{})
	}
	return v.value, v.changed
}
