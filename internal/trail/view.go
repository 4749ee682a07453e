package trail

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"ferry/internal/content"
	"ferry/internal/fault"
	"ferry/internal/fleet"
	"ferry/internal/helper"
	"ferry/internal/machine"
)

// patience bounds each call, so that one hung host does not keep a command from being recorded.
const patience = 45 * time.Second

// holder is one host's part of the trail.
type holder struct {
	*fleet.Member
	trail machine.Trail
	// head is nil if it is missing or damaged.
	head *head
	log  *chain
	// keeps marks a master, the first host where there is none, and a host that once was either.
	keeps bool
}

// blank marks a host that shows no sign of the cluster: a new one, or one that was rebuilt.
func (h *holder) blank() bool {
	return h.trail.Cluster == "" && h.trail.Head == "" && h.log.size == 0 && len(h.trail.Waiting) == 0
}

// view is the trail as all hosts that answer hold it.
type view struct {
	cluster string
	holders []*holder
	// absent says why each of the other hosts could not be read.
	absent map[string]error
}

// look reads all heads before any log. Writers go the other way, so no head is seen ahead of its log.
func look(ctx context.Context, f *fleet.Fleet) *view {
	v := &view{cluster: f.Cluster.Name, absent: map[string]error{}}
	for _, m := range f.Members {
		if m.Helper == nil {
			v.absent[m.Name] = m.Unreachable
		} else {
			v.holders = append(v.holders, &holder{Member: m})
		}
	}
	v.drop(each(ctx, v.holders, func(ctx context.Context, h *holder) (err error) {
		h.trail, err = helper.Trail.Call(ctx, h.Helper, v.cluster)
		if other := h.trail.Cluster; other != "" && other != v.cluster {
			return fault.Input("this host belongs to cluster %s, not %s", other, v.cluster).Fix("check the cluster file")
		}
		return err
	}))
	v.drop(each(ctx, v.holders, func(ctx context.Context, h *holder) error {
		var text bytes.Buffer
		err := helper.ReadLog.Fetch(ctx, h.Helper, v.cluster, &text)
		h.head, h.log = parseHead(h.trail.Head), parseChain(text.Bytes())
		h.keeps = h.log.size > 0 || isKeeper(f, h.Member)
		return err
	}))
	return v
}

func isKeeper(f *fleet.Fleet, m *fleet.Member) bool {
	isMaster := func(m *fleet.Member) bool { return m.Has(content.RoleMaster) }
	return isMaster(m) || m == f.Members[0] && !slices.ContainsFunc(f.Members, isMaster)
}

// each works on some hosts at once, and returns their failures by name.
func each(ctx context.Context, holders []*holder, work func(context.Context, *holder) error) map[string]error {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fault.Failed("no answer within %s", patience))
	defer cancel()
	failures := map[string]error{}
	var mu sync.Mutex
	var group sync.WaitGroup
	for _, h := range holders {
		group.Go(func() {
			if err := work(ctx, h); err != nil {
				mu.Lock()
				defer mu.Unlock()
				failures[h.Name] = err
			}
		})
	}
	group.Wait()
	return failures
}

func (v *view) drop(failures map[string]error) {
	maps.Copy(v.absent, failures)
	v.holders = slices.DeleteFunc(v.holders, func(h *holder) bool { return failures[h.Name] != nil })
}

func (v *view) where(test func(*holder) bool) []*holder {
	return slices.DeleteFunc(slices.Clone(v.holders), func(h *holder) bool { return !test(h) })
}

// best is the copy of the log that most heads vouch for. It is empty if no host has one.
func (v *view) best() *chain {
	votes := func(c *chain) int {
		return len(v.where(func(h *holder) bool { return h.head != nil && c.digests[h.head.SHA256] }))
	}
	best := parseChain(nil)
	for _, h := range v.where(func(h *holder) bool { return len(h.log.links) > 0 }) {
		if c := h.log; best.size == 0 || cmp.Or(votes(c)-votes(best), len(best.flaws)-len(c.flaws), c.last().Number-best.last().Number) > 0 {
			best = c
		}
	}
	return best
}

// furthest is the head with the highest number, or the zero head.
func (v *view) furthest() (furthest head) {
	for _, h := range v.holders {
		if h.head != nil && h.head.Number > furthest.Number {
			furthest = *h.head
		}
	}
	return furthest
}

// outOfReach reports whether a head's entry lies beyond the logs at hand, on a host that is absent.
func (v *view) outOfReach(h head, best *chain) bool {
	return h.Number > best.last().Number && slices.ContainsFunc(h.Keepers, func(name string) bool { return v.absent[name] != nil })
}

// waiting returns the entries that hosts hold for the log, and that it lacks, oldest first.
func (v *view) waiting(log *chain) []entry {
	found := map[string]entry{}
	for _, h := range v.holders {
		for _, text := range h.trail.Waiting {
			if l, ok := unseal([]byte(text)); ok {
				l.WaitedOn = append(found[l.key()].WaitedOn, h.Name)
				found[l.key()] = l.entry
			}
		}
	}
	for _, l := range log.links {
		delete(found, l.key())
	}
	when := func(e entry) time.Time { return cmp.Or(e.Ended, e.Started) }
	return slices.SortedFunc(maps.Values(found), func(a, b entry) int { return cmp.Or(when(a).Compare(when(b)), a.Ended.Compare(b.Ended)) })
}

func blame(failures map[string]error) error {
	var all []error
	for _, name := range slices.Sorted(maps.Keys(failures)) {
		all = append(all, fault.Failed("%s: %w", name, failures[name]))
	}
	return errors.Join(all...)
}
