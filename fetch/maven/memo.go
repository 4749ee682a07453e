package maven

import "sync"

// memo runs one computation for each key, and keeps its error too. The zero value is ready.
type memo[K comparable, V any] struct{ calls sync.Map }

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	call, found := m.calls.Load(key)
	if !found {
		call, _ = m.calls.LoadOrStore(key, sync.OnceValues(compute))
	}
	return call.(func() (V, error))()
}
