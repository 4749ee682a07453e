package trail

import (
	"context"
	"maps"
	"slices"

	"ferry/internal/fault"
	"ferry/internal/helper"
	"ferry/internal/machine"
)

// errOvertaken says that another admin extended the log after it was read.
var errOvertaken = fault.Failed("other commands keep writing to the audit log").Fix("run the command again")

// write adds an entry to the logs or, if none can take it, leaves it waiting on every host.
// It needs no lock: the first log that answers decides whose entry comes next.
// The failures are those of single hosts, and the error says that no host has the entry.
func (v *view) write(ctx context.Context, e entry) (failures map[string]error, err error) {
	best, failures := v.best(), map[string]error{}
	waiting := v.waiting(best)
	e.Found = v.findings(best)
	for _, earlier := range append(entriesOf(best), waiting...) {
		e.Found = slices.DeleteFunc(e.Found, func(text string) bool { return slices.Contains(earlier.Found, text) })
	}
	if !v.outOfReach(v.furthest(), best) {
		links := v.extend(best, append(waiting, e))
		keepers, err := v.writeLogs(ctx, links, failures)
		if err != nil {
			return nil, err
		}
		if last := links[len(links)-1]; keepers != nil {
			maps.Copy(failures, v.writeHeads(ctx, head{Format, last.Number, last.digest, keepers}))
			return failures, nil
		}
	}
	refusals := v.leaveWaiting(ctx, e)
	if maps.Copy(failures, refusals); len(refusals) == len(v.holders) {
		maps.Copy(failures, v.absent)
		return nil, fault.Failed("no host could write to the audit trail:\n%w", blame(failures)).Fix("mend the disk or free some of it, then run the command again")
	}
	return failures, nil
}

func entriesOf(log *chain) []entry {
	entries := make([]entry, len(log.links))
	for i, l := range log.links {
		entries[i] = l.entry
	}
	return entries
}

// extend numbers new entries beyond all that any host has heard of, so that a loss stays a gap.
func (v *view) extend(best *chain, entries []entry) []link {
	links, previous, number := slices.Clone(best.links), best.last().digest, v.furthest().Number
	for _, h := range v.holders {
		number = max(number, h.log.last().Number)
	}
	for _, e := range entries {
		number++
		e.Number, e.Previous = number, previous
		l := seal(e)
		links, previous = append(links, l), l.digest
	}
	return links
}

// writeLogs returns the hosts whose logs now end with links.
func (v *view) writeLogs(ctx context.Context, links []link, failures map[string]error) (keepers []string, err error) {
	for _, h := range v.where(func(h *holder) bool { return h.keeps }) {
		var extended bool
		failed := each(ctx, []*holder{h}, func(ctx context.Context, h *holder) (err error) {
			extended, err = helper.ExtendLog.Call(ctx, h.Helper, machine.LogExtension{Cluster: v.cluster, Size: h.log.size, Keep: h.log.whole, Lines: h.log.catchUp(links)})
			return err
		})
		switch maps.Copy(failures, failed); {
		case extended:
			keepers = append(keepers, h.Name)
		case len(failed) == 0 && keepers == nil:
			return nil, errOvertaken
		}
	}
	return keepers, nil
}

func (v *view) writeHeads(ctx context.Context, newest head) map[string]error {
	return each(ctx, v.holders, func(ctx context.Context, h *holder) error {
		return helper.UpdateTrail.Do(ctx, h.Helper, machine.TrailUpdate{
			Cluster: v.cluster, Head: newest.String(), OldHead: h.trail.Head, Delivered: slices.Collect(maps.Keys(h.trail.Waiting)),
		})
	})
}

func (v *view) leaveWaiting(ctx context.Context, e entry) map[string]error {
	waiting, furthest := map[string]string{e.key(): string(seal(e).line)}, v.furthest()
	return each(ctx, v.holders, func(ctx context.Context, h *holder) error {
		update := machine.TrailUpdate{Cluster: v.cluster, Waiting: waiting}
		if known := furthest; h.blank() && known.Number > 0 { // the command may install it
			known.Keepers = slices.DeleteFunc(slices.Clone(known.Keepers), func(name string) bool { return name == h.Name })
			update.Head = known.String()
		}
		return helper.UpdateTrail.Do(ctx, h.Helper, update)
	})
}
